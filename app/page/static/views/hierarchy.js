// The tree of clusters, cut into as many branches as the user likes.

import { card, clusterLink, empty } from "../parts.js";
import { note, route } from "../route.js";
import { GREY, colourOf } from "../shared/colours.js";
import { fill, h } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { mergeAll } from "./edits.js";

const ROW_PIXELS = 32;

export async function hierarchyView(context, signal) {
  const { items: nodes } = await context.get("hierarchy", {}, signal);
  const leaves = context.clusters.length;
  if (leaves < 2) return empty("There is only one cluster", "Split it, or retrain with more, to see a hierarchy.");
  const [body, count] = [h("div"), h("output.figure")];
  const value = Number(route().branches) || Math.round(Math.sqrt(leaves));
  const slider = h("input", {
    type: "range",
    min: 1,
    max: leaves,
    value,
    oninput: draw,
    onchange: () => note({ branches: slider.value }),
  });
  function draw() {
    fill(count, slider.value);
    fill(body, tree(context, nodes, Number(slider.value)));
  }
  draw();
  const about = "Clusters that are hard to tell apart join first, furthest to the right.";
  return h("div.sheet", card({ title: "Hierarchy", about, tools: h("label.row", "Branches", slider, count) }, body));
}

function tree(context, nodes, branches) {
  // Joins are in order, so undoing the last few leaves the branches.
  const firstUndone = nodes.length - branches + 1;
  const [rows, lines] = [[], []];
  const leaves = context.clusters.length;

  /** Lays out a node and all under it, and returns its place. Joins are evenly spaced, as distances bunch near 1. */
  function lay(node, colour) {
    if (!colour && node.node < firstUndone) {
      colour = colourOf(node.clusters[0]);
      rows.push(branchRow(context, node));
    }
    if (!node.children.length) {
      rows.push(h("li", clusterLink(context, node.clusters[0], node.name), h("span.figure.quiet", number(node.size))));
      return [1, rows.length - 0.5];
    }
    const children = node.children.map((child) => nodes[child]).sort((one, other) => other.size - one.size);
    const [[x1, y1], [x2, y2]] = children.map((child) => lay(child, colour));
    const x = 1 - (node.node - leaves + 2) / leaves;
    lines.push(h("path", { d: `M${x1} ${y1}H${x}V${y2}H${x2}`, "--colour": colour ?? GREY }));
    return [x, (y1 + y2) / 2];
  }
  lay(nodes.at(-1));
  const drawing = {
    viewBox: `0 0 1 ${rows.length}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
    "--height": `${rows.length * ROW_PIXELS}px`,
  };
  return h("div.tree", h("svg", drawing, lines), h("ul", rows));
}

function branchRow(context, { name, size, clusters }) {
  const merge = h("button.small.bare", { onclick: () => mergeAll(context, clusters) }, `Merge ${clusters.length}`);
  return h(
    "li.branch",
    h("strong.line", { dir: "auto", title: counted(clusters.length, "cluster") }, name),
    clusters.length > 1 && context.model.is_current && merge,
    h("strong.figure", number(size)),
  );
}
