// The panel in which a pasted text is placed, without being stored.

import { post } from "../api.js";
import { field, submitted } from "../forms.js";
import { load } from "../parts.js";
import { h } from "../shared/dom.js";
import { amongNeighbours, neighbourList, NEIGHBOURS, placement } from "./document.js";
import { backLink } from "./listing.js";

// The text is kept out of the address, which people share. This brings it back after a look at a neighbour.
let lastText = "";

export async function placePanel(context, _, { highlight, signal }) {
  const [result, query] = [h("div"), { model: context.model.id }];

  async function place() {
    const [
      {
        items: [placed],
      },
      neighbours,
    ] = await Promise.all([
      post("predict", { texts: [lastText] }, query, signal),
      context.model.dimensions > 0 && post("similar", { text: lastText, top: NEIGHBOURS }, query, signal),
    ]);
    highlight((points) => ({ cluster: placed.cluster, ...amongNeighbours(points, neighbours.items ?? []) }));
    return [
      h("h3.panel-title", "Cluster"),
      h("div.panel-head", placement(context, placed)),
      neighbours.items?.length > 0 && [
        h("h3.panel-title", "Similar documents"),
        neighbourList(context, neighbours.items),
      ],
    ];
  }
  const text = h("textarea", { name: "text", rows: 4, required: true, dir: "auto" }, lastText);
  const onsubmit = submitted(() => {
    lastText = text.value;
    load(result, place);
  });
  highlight(() => ({}));
  if (lastText) load(result, place);
  requestAnimationFrame(() => text.focus());
  return [
    h(
      "form.panel-head",
      { onsubmit },
      backLink(context),
      field("Paste a text", text, "It is not stored."),
      h("div.row", h("button.primary", "See where it lands")),
    ),
    result,
  ];
}
