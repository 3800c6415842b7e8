// The panel of one document, with those that are most like it.

import { clusterLink, empty, load } from "../parts.js";
import { h } from "../shared/dom.js";
import { cell, day, percent, shortened } from "../shared/format.js";
import { densest } from "../shared/map-labels.js";
import { move } from "./edits.js";
import { backLink, documentItem } from "./listing.js";

const SHOWN_CHARACTERS = 50_000;
const LISTED = 10;
/** More are fetched than are listed, so that some are likely to be in the map's sample. */
export const NEIGHBOURS = 100;

export async function documentPanel(context, state, { highlight, signal }) {
  const [found] = (await context.get("documents", { id: state.document }, signal)).items;
  const facts = [
    ["Id", found.id],
    ["Time", found.time && day(found.time)],
    ["Label", found.label],
    ...Object.entries(found.metadata),
  ].filter(([name, value]) => (value ?? "") !== "" && !context.corpus.reading?.text_columns.includes(name));
  highlight((points) => ({ cluster: found.cluster, at: points.get(found.id) }));

  async function similar() {
    // A browser would take such an id for a step in the path.
    if (/^\.\.?$/.test(found.id)) return neighbourList(context, []);
    const { items } = await context.get(`similar/${encodeURIComponent(found.id)}`, { top: NEIGHBOURS }, signal);
    highlight((points) => ({ cluster: found.cluster, ...amongNeighbours(points, items, points.get(found.id)) }));
    return neighbourList(context, items);
  }
  return [
    h(
      "div.panel-head",
      found.cluster === null ? backLink(context) : backLink(context, "Its cluster", { cluster: found.cluster }),
      h(
        "p.text",
        { dir: "auto", tabindex: 0 },
        shortened(found.text ?? "", SHOWN_CHARACTERS) || h("i.quiet", "No text"),
      ),
      h(
        "dl.facts",
        facts.map(([name, value]) => [h("dt", name), h("dd.excerpt", { dir: "auto" }, shortened(cell(value), 500))]),
      ),
    ),
    h("h3.panel-title", "Cluster"),
    h(
      "div.panel-head",
      placement(context, found),
      context.model.is_current &&
        h("div.row", h("button.small", { onclick: () => move(context, found) }, "Move to another cluster")),
    ),
    context.model.dimensions > 0 && [h("h3.panel-title", "Similar documents"), load(h("div"), similar)],
  ];
}

/** A document's or a text's cluster, and the next likeliest. */
export function placement(context, { cluster, name, confidence, alternatives, fits, moved, reason }) {
  if (cluster === null)
    return h(
      "p.notice",
      reason === "not_assigned"
        ? "It has not been assigned yet."
        : "It has no cluster, as it has no words that the model knows.",
    );
  const choice = (selector, each, note) =>
    h(selector, clusterLink(context, each.cluster, each.name), h("span.figure", note));
  return [
    choice("strong.reading", { cluster, name }, moved ? "Moved here" : percent(confidence)),
    alternatives
      .filter((each) => each.confidence >= 0.005)
      .map((each) => choice("div.reading.quiet", each, percent(each.confidence))),
    !fits && h("p.notice", "It is unlike the rest of the corpus, so this is only the nearest cluster."),
  ];
}

export function neighbourList(context, items) {
  if (!items.length) return empty("None", "There is nothing to compare it by.");
  return h(
    "ul.items",
    { "aria-label": "Similar documents" },
    items.slice(0, LISTED).map((each) => documentItem(context, each, { note: each.score.toFixed(2) })),
  );
}

/** What the map shows of some neighbours. What is not itself on the map is pinned among the nearest that are. */
export function amongNeighbours(points, items, own) {
  const ids = items.map((each) => each.document_id);
  const near = ids
    .filter((id) => points.has(id))
    .slice(0, LISTED)
    .map((id) => points.get(id));
  return { ids: ids.slice(0, LISTED), at: own ?? (near.length ? densest(near) : null) };
}
