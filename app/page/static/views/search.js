// The search box and the filters.

import { showFailure } from "../dialogs.js";
import { field, select, submitted } from "../forms.js";
import { go, route } from "../route.js";
import { fill, h, iconButton } from "../shared/dom.js";
import { cell } from "../shared/format.js";

const FITS = [
  ["", "All"],
  ["true", "Those that fit"],
  ["false", "Outliers"],
];

/** The address's part that narrows the documents, as the API takes it. */
export function filterOf({ cluster, q, since, until, column, value = "", fits }) {
  return { cluster, q, since, until, fits, where: column && `${column}=${value}` };
}

/** The user's columns, with some values of each, and whether documents have times. */
export async function surveyColumns(context, signal) {
  const { items } = await context.get("documents", { limit: 100 }, signal);
  const { reading } = context.corpus;
  const values = new Map();
  for (const { metadata, label } of items) {
    for (const [name, value] of Object.entries({ ...metadata, ...(label !== null && { label }) })) {
      values.set(name, (values.get(name) ?? new Set()).add(cell(value)));
    }
  }
  for (const name of reading ? [...reading.text_columns, reading.time_column] : []) values.delete(name);
  return { values, hasTimes: items.some(({ time }) => time) };
}

export function searchForm(context, signal) {
  const words = h("input.grow", {
    type: "search",
    name: "q",
    maxlength: 200,
    placeholder: "Search the documents",
    "aria-label": "Search the documents",
    oninput: () => !words.value && route().q && element.requestSubmit(),
  });
  const filters = h("div.stack", { hidden: true });
  const toggle = iconButton("filter", "Filters", () => showFilters(filters.hidden).catch(showFailure));
  let survey = null;

  async function showFilters(isOpen) {
    if (isOpen) survey ??= await surveyColumns(context, signal);
    toggle.ariaExpanded = String(isOpen);
    fill(filters, isOpen && filterFields(context, survey, route())).hidden = !isOpen;
  }
  function search(form) {
    const { cluster, since, until, column, value, fits } = route();
    go(context.at({ cluster, since, until, column, value, fits, ...Object.fromEntries(form) }));
  }
  const element = h(
    "form.search",
    { role: "search", onsubmit: submitted(search) },
    h("div.row", words, toggle, h("a.button", { href: context.href({ place: 1 }) }, "Try a text")),
    filters,
  );
  return {
    element,
    show(state) {
      words.value = state.q ?? "";
      words.placeholder = state.cluster ? "Search this cluster" : "Search the documents";
      toggle.classList.toggle("active", !!(state.since || state.until || state.column || state.fits));
      if (filters.contains(document.activeElement)) toggle.focus();
      showFilters(false);
    },
  };
}

function filterFields(context, { values, hasTimes }, state) {
  const suggestions = h("datalist", { id: "column-values" });
  const suggest = (column) =>
    fill(
      suggestions,
      [...(values.get(column) ?? [])].sort().map((value) => h("option", { value })),
    );
  suggest(state.column);
  const date = (name) => h("input", { type: "date", name, value: state[name] });
  return [
    h(
      "div.fields",
      hasTimes && [field("From", date("since")), field("To", date("until"))],
      values.size > 0 && [
        field(
          "Column",
          select(
            { name: "column", onchange: (event) => suggest(event.target.value) },
            [["", "Any"], ...values.keys()],
            state.column,
          ),
        ),
        field("Value", h("input", { name: "value", value: state.value, list: suggestions.id })),
      ],
      field("Documents", select({ name: "fits" }, FITS, state.fits)),
    ),
    h(
      "div.row.end",
      suggestions,
      h("a.button.small", { href: context.href({ cluster: state.cluster }) }, "Clear"),
      h("button.small.primary", "Apply"),
    ),
  ];
}
