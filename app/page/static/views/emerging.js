// Clusters that have suddenly grown, and subjects that no cluster stands for.

import { card, clusterLink, load } from "../parts.js";
import { wordChips } from "../shared/cluster-list.js";
import { h } from "../shared/dom.js";
import { counted, day, number } from "../shared/format.js";

export function emergingCard(context, hasTimes, signal) {
  const spike = ({ cluster, name, since, until, count, expected }) =>
    h(
      "div.tile",
      h("div.row", h("span.badge.good", "Spike")),
      h("strong", clusterLink(context, cluster, name)),
      h(
        "p",
        `${counted(count, "document")} from ${day(since)} to ${day(until)}, where about ${number(expected)} would be usual.`,
      ),
      h("a", { href: context.href({ cluster, since, until }) }, "Read them"),
    );
  const group = ({ name, words, size, examples }) =>
    h(
      "div.tile",
      h("div.row", h("span.badge.good", "New subject"), h("span.quiet", counted(size, "document"))),
      h("strong", { dir: "auto" }, name),
      wordChips(words.slice(0, 6)),
      examples
        .slice(0, 3)
        .map((each) => h("a.line", { href: context.href({ document: each.document_id }), dir: "auto" }, each.snippet)),
    );

  async function build() {
    const { spikes, groups, examined } = await context.get("emerging", {}, signal);
    if (spikes.length + groups.length) {
      return [
        h("div.grid", groups.map(group), spikes.map(spike)),
        groups.length > 0 && h("p.quiet", "Retrain to give new subjects clusters of their own."),
      ];
    }
    const subjects = examined
      ? `There is no new subject among the ${counted(examined, "document")} added since training.`
      : "Add documents, and subjects that no cluster stands for are shown here.";
    return h("p.quiet", hasTimes && "No cluster has spiked in the latest week. ", subjects);
  }
  return card({ title: "Emerging" }, load(h("div.stack"), build));
}
