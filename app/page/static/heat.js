// Clusters against labels or a column's values.

import { clusterLink } from "./parts.js";
import { h } from "./shared/dom.js";
import { number } from "./shared/format.js";

const MOST_ROWS = 200;

/** `rows` have a `cluster`, a `name` and `counts`, one for each of `columns`. Shades are shares of the row. */
export function heatTable(context, columns, rows) {
  const peak = ({ counts }) => counts.indexOf(Math.max(...counts));
  const rowOf = ({ cluster, name, counts }) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    const cellOf = (count, column) => {
      if (!count) return h("td");
      const [heat, title] = [
        count / total,
        `${name ?? "No cluster"}\n${columns[column]}: ${number(count)} of ${number(total)}`,
      ];
      // The middle shades would suit neither colour of text, so they are skipped.
      return h(
        heat > 0.5 ? "td.hot" : "td",
        { "--heat": (heat > 0.5 ? 0.6 + 0.4 * heat : 0.05 + heat).toFixed(2), title },
        number(count),
      );
    };
    return h("tr", h("th", { scope: "row" }, clusterLink(context, cluster, name)), counts.map(cellOf));
  };
  const heading = (name) => h("th", { scope: "col", title: name }, h("span.line", name));
  // In the order of their commonest column, a good match shows as a diagonal.
  const shown = rows.slice(0, MOST_ROWS).sort((one, other) => peak(one) - peak(other));
  return [
    h(
      `div.scroll.heat${columns.length > 30 ? ".dense" : columns.length <= 8 ? ".roomy" : ""}`,
      { tabindex: 0 },
      h("table", h("thead", h("tr", h("th"), columns.map(heading))), h("tbody", shown.map(rowOf))),
    ),
    rows.length > MOST_ROWS && h("p.quiet", `The ${MOST_ROWS} largest clusters are shown.`),
  ];
}
