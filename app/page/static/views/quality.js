// For researchers: a model's metrics, its confusion matrix and its training curves.

import { lineChart } from "../chart.js";
import { heatTable } from "../heat.js";
import { card, empty, load, tile } from "../parts.js";
import { h } from "../shared/dom.js";
import { cell, decimal } from "../shared/format.js";
import { described, titled } from "./metrics.js";

const MOST_LABELS = 100;

export async function qualityView(context, signal) {
  const { metrics, history, k_scores: kScores, options } = context.model;
  const hasLabels = context.corpus.layout.has_labels;
  const tiles = described(Object.keys(metrics)).map(({ name, title, about }) =>
    tile(title, decimal(metrics[name]), about),
  );
  const curve = (name, xs, values, step, id) =>
    lineChart({
      xs,
      series: [{ id, name, values }],
      label: name,
      nameOfX: (place) => `${step} ${xs[place]}`,
      height: 190,
      signal,
    });

  async function confusion() {
    const { labels, items } = await context.get("confusion", { top: MOST_LABELS }, signal);
    return [
      heatTable(context, labels, items),
      labels.length === MOST_LABELS && h("p.quiet", `The ${MOST_LABELS} commonest labels are shown.`),
    ];
  }
  const epochs = history.map(({ epoch }, place) => epoch ?? place + 1);
  const terms = Object.keys(history[0] ?? {}).filter((term) => term !== "epoch");
  const tried = kScores.toSorted((one, other) => one.k - other.k);
  const { params, categories, ...general } = options;
  const measuredOn = Object.fromEntries(Object.entries(metrics).filter(([name]) => name.startsWith("perplexity_")));
  const settings = Object.entries({ ...general, ...params, ...measuredOn }).map(([name, value]) => [
    h("dt", name),
    h("dd", Array.isArray(value) ? value.join(", ") || "none" : cell(value) || "default"),
  ]);
  return h(
    "div.sheet",
    card(
      { title: "Metrics", about: hasLabels && "Labels score the clusters. They never reach training." },
      tiles.length ? h("dl.tiles", tiles) : empty("No metrics", "Without labels, an edited model is not scored again."),
    ),
    card(
      {
        title: "Confusion matrix",
        about: hasLabels && "Documents of each label in each cluster, shaded by their share of the cluster.",
      },
      hasLabels
        ? load(h("div.stack"), confusion)
        : empty(
            "These documents have no labels",
            "Choose a label column when you upload a file, to score the clusters against it.",
          ),
    ),
    terms.length > 0 &&
      card(
        { title: "Loss curves", about: "Each term's mean in each epoch." },
        h(
          "div.grid",
          { "--column": "400px" },
          terms.map((term, id) =>
            h(
              "div",
              h("h3", titled(term)),
              curve(
                titled(term),
                epochs,
                history.map((epoch) => epoch[term]),
                "Epoch",
                id,
              ),
            ),
          ),
        ),
      ),
    tried.length > 1 &&
      card(
        { title: "Choosing the number of clusters", about: "The score of each k that was tried. Higher is better." },
        curve(
          "Score",
          tried.map(({ k }) => k),
          tried.map(({ score }) => score),
          "k =",
          0,
        ),
      ),
    card({ title: "Settings", about: context.model.id }, h("dl.facts", settings)),
  );
}
