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

/** The columns that documents can be filtered or counted by. */
export function columnsOf({ layout, reading }) {
  const used = reading ? [...reading.text_columns, reading.time_column] : [];
  const all = new Set([...layout.columns, ...(layout.has_labels ? ["label"] : [])]);
  return [...all].filter((name) => !used.includes(name));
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
  let sample = null;

  async function showFilters(isOpen) {
    if (isOpen) sample ??= (await context.get("documents", { limit: 100 }, signal)).items;
    toggle.ariaExpanded = String(isOpen);
    fill(filters, isOpen && filterFields(context, sample, route())).hidden = !isOpen;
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

/** Values are suggested from a `sample` of the documents. */
function filterFields(context, sample, state) {
  const [columns, suggestions] = [columnsOf(context.corpus), h("datalist", { id: "column-values" })];
  function suggest(column) {
    const values = new Set(sample.map(({ label, metadata }) => cell({ label, ...metadata }[column] ?? null)));
    fill(
      suggestions,
      [...values].sort().map((value) => h("option", { value })),
    );
  }
  suggest(state.column);
  const date = (name) => h("input", { type: "date", name, value: state[name] });
  return [
    h(
      "div.fields",
      context.corpus.layout.has_times && [field("From", date("since")), field("To", date("until"))],
      columns.length > 0 && [
        field(
          "Column",
          select(
            { name: "column", onchange: (event) => suggest(event.target.value) },
            [["", "Any"], ...columns],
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
