// Algorithms × k × seeds on this corpus: starting such a comparison, and reading it.

import { get, isActive, poll, post, remove } from "../api.js";
import { ask, attempt, showFailure } from "../dialogs.js";
import { choices, field, listed } from "../forms.js";
import { card, empty, moreButton, table } from "../parts.js";
import { href, refresh } from "../route.js";
import { fill, h } from "../shared/dom.js";
import { counted, decimal, moment } from "../shared/format.js";
import { described } from "./metrics.js";

export async function comparisonsView(context, signal) {
  const fetchFrom = (cursor) => get("comparisons", { corpus: context.corpus.id, cursor }, signal);
  const page = await fetchFrom();
  const cards = (items) => items.map((each) => comparisonCard(context, each, signal));
  const list = h("div.stack", cards(page.items));
  const start = h("button.primary", { onclick: attempt(() => startComparison(context)) }, "New comparison");
  const about =
    "Train several algorithms, numbers of clusters and seeds side by side. The current model stays as it is.";
  return h(
    "div.sheet",
    page.items.length
      ? [
          h("div.row", h("div.grow", h("h2", "Comparisons"), h("p.quiet", about)), start),
          list,
          moreButton(page, fetchFrom, (items) => list.append(...cards(items))),
        ]
      : h("div.card", empty("No comparisons yet", about, start)),
  );
}

async function startComparison({ corpus, model }) {
  const names = (await get("algorithms")).items.map(({ name }) => name);
  ask({
    title: "New comparison",
    body: [
      choices("Algorithms", { name: "algorithms" }, names, [model.algorithm]),
      h(
        "div.fields",
        field(
          "Numbers of clusters",
          h("input", { name: "k", value: model.k, required: true }),
          "Such as 10, 20, auto.",
        ),
        field(
          "Runs of each",
          h("input", { name: "runs", type: "number", min: 1, max: 100, value: 3, required: true }),
          "Each has its own seed.",
        ),
      ),
    ],
    confirm: "Start",
    async action(form) {
      if (!form.has("algorithms")) throw new Error("Choose at least one algorithm.");
      await post(`corpora/${corpus.id}/comparisons`, {
        algorithms: form.getAll("algorithms"),
        k: listed(form.get("k")).map((k) => Number(k) || k),
        seeds: [...Array(Number(form.get("runs"))).keys()],
        stop_words: model.options.stop_words,
      });
      refresh();
    },
  });
}

function comparisonCard(context, first, signal) {
  const [element, path] = [h("div"), `comparisons/${first.id}`];
  const discard = () =>
    ask({
      title: "Delete this comparison?",
      body: h("p", "Its models go with it, except for one that has been made current."),
      confirm: "Delete",
      isDangerous: true,
      action: () => remove(path).then(() => refresh({ corpus: context.corpus.id, view: "compare" })),
    });
  let shown = null;
  function show(comparison) {
    const { status, jobs, items, created_at: created } = comparison;
    // Redrawing what has not changed would take the focus from its buttons.
    if (shown === (shown = JSON.stringify(jobs))) return;
    const runs = items.flatMap((setting) => setting.runs);
    const tools = [
      h(status === "succeeded" ? "span.badge.good" : "span.badge", status),
      isActive(comparison)
        ? h("button.small", { onclick: attempt(() => post(`${path}/cancel`)) }, "Cancel")
        : h("button.small", { onclick: discard }, "Delete"),
    ];
    const about = `${jobs.succeeded ?? 0} of ${counted(runs.length, "run")} done · mean ± standard deviation`;
    fill(
      element,
      card(
        { title: moment(created), about, tools },
        isActive(comparison) &&
          h("progress", {
            "aria-label": "Runs that have ended",
            max: runs.length,
            value: runs.filter((run) => !isActive(run)).length,
          }),
        results(context, items),
        [...new Set(runs.map((run) => run.error?.detail))].filter(Boolean).map((detail) => h("p.notice.error", detail)),
      ),
    );
  }
  show(first);
  if (isActive(first)) poll(path, show, signal).catch(showFailure);
  return element;
}

function results(context, settings) {
  const names = settings.flatMap(({ metrics }) => Object.keys(metrics)).filter((name) => name !== "k");
  const columns = described(names);
  const figure = (spread, { name, best }) => {
    if (!spread) return "–";
    const means = settings.flatMap(({ metrics }) => metrics[name]?.mean ?? []);
    const format = name === "seconds" ? (value) => value.toFixed(1) : decimal;
    const isBest = means.length > 1 && spread.mean === best?.(...means);
    return [
      h(isBest ? "strong.best" : "span", format(spread.mean)),
      spread.std !== null && h("div.quiet", `± ${format(spread.std)}`),
    ];
  };
  const run = ({ seed, model_id: model }) =>
    model
      ? h("a", { href: href({ corpus: context.corpus.id, model }), title: "Open this run's model" }, String(seed))
      : h("span.quiet", String(seed));
  const row = ({ algorithm, params, k, metrics, runs }) => [
    h("strong", { title: JSON.stringify(params) }, algorithm),
    k === "auto" && metrics.k ? `auto: ${Math.round(metrics.k.mean)}` : String(k),
    ...columns.map((column) => figure(metrics[column.name], column)),
    h("div.row.end", runs.map(run)),
  ];
  return table(["Algorithm", "#k", ...columns.map(({ title }) => `#${title}`), "#Seeds"], settings.map(row));
}
