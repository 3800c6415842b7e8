// Clusters with their sizes, words and examples.

import { colourOf, dot } from "./colours.js";
import { h } from "./dom.js";
import { counted, finePercent, number } from "./format.js";

export const totalSize = (clusters) => clusters.reduce((sum, cluster) => sum + cluster.size, 0);

export function clusterList(clusters, hrefOf) {
  const largest = Math.max(1, ...clusters.map((cluster) => cluster.size));
  const item = (cluster) =>
    h(
      "a.item.cluster",
      { href: hrefOf(cluster.id), "--colour": colourOf(cluster.id), "--share": cluster.size / largest },
      h(
        "span.item-head",
        dot(cluster.id),
        h("strong", { dir: "auto" }, cluster.name),
        h("span.figure", number(cluster.size)),
      ),
      h("span.share"),
      h("span.line.quiet", { dir: "auto" }, cluster.words.join(" · ")),
      !!cluster.examples[0]?.snippet && h("q.line.quiet", { dir: "auto" }, cluster.examples[0].snippet),
    );
  return h(
    "ul.items",
    { "aria-label": "Clusters" },
    clusters.map((cluster) => h("li", item(cluster))),
  );
}

export function clusterSummary(cluster, clusters) {
  return [
    h("h2.named", { tabindex: -1 }, dot(cluster.id), h("span", { dir: "auto" }, cluster.name)),
    h(
      "p.quiet",
      `${counted(cluster.size, "document")} · ${finePercent(cluster.size / (totalSize(clusters) || 1))} of all`,
    ),
    wordChips(cluster.words),
  ];
}

export const wordChips = (words) =>
  h(
    "ul.chips",
    { "aria-label": "Words" },
    words.map((word) => h("li", word)),
  );
