// Lines over time or over steps.

import { colourOf, dot, GREY } from "./shared/colours.js";
import { h } from "./shared/dom.js";
import { decimal } from "./shared/format.js";
import { newPlot, newTooltip, pointerIn, showPlot } from "./shared/plot.js";

/**
 * `series` have an `id` for their colour, a `name` and `values`, one for each of `xs`.
 * The lines are dashed next to each x that `isPartial(place)`.
 */
export function lineChart({
  xs,
  series,
  label,
  nameOfX,
  height,
  signal,
  isTime,
  isShare,
  format = decimal,
  isPartial = () => false,
}) {
  const plot = newPlot({ x_axis_type: isTime ? "datetime" : "linear", min_border_right: 16 });
  const solid = (place) => !isPartial(place);
  for (const { id, values } of series) {
    const style = { line_color: colourOf(id), line_width: 2, line_join: "round" };
    plot.line({ x: xs, y: values.map((value, place) => (solid(place) ? value : NaN)), ...style });
    const isAtGap = (place) => [place - 1, place, place + 1].some((each) => each in xs && isPartial(each));
    plot.line({ x: xs, y: values.map((value, place) => (isAtGap(place) ? value : NaN)), ...style, line_dash: [3, 4] });
    if (xs.length <= 30) plot.scatter({ x: xs, y: values, size: 5, fill_color: colourOf(id), line_color: null });
  }
  for (const axis of [...plot.below, ...plot.left]) {
    axis.setv({
      axis_line_color: null,
      major_tick_line_color: null,
      minor_tick_line_color: null,
      major_label_text_color: GREY,
      major_label_text_font: getComputedStyle(document.body).fontFamily,
    });
    axis.ticker.desired_num_ticks = 5;
  }
  for (const grid of plot.center) grid.setv({ grid_line_color: GREY, grid_line_alpha: grid.dimension * 0.2 });
  if (isTime) {
    plot.y_range.start = 0;
    plot.below[0].formatter.setv({
      hours: "%Hh",
      days: "%d %b",
      months: "%b %Y",
      context: null,
      boundary_scaling: true,
    });
  } else plot.below[0].ticker.min_interval = 1;
  if (isShare) plot.left[0].formatter = new Bokeh.NumeralTickFormatter({ format: "0[.]0%" });

  const [canvas, tooltip] = [h("div"), newTooltip()];
  showPlot(plot, canvas, signal).then((view) => {
    canvas.addEventListener("pointerleave", tooltip.hide);
    canvas.addEventListener("pointermove", (event) => {
      const at = pointerIn(canvas, event);
      const x = view.frame.x_scale.invert(at[0]);
      const place = xs.reduce((best, each, other) => (Math.abs(each - x) < Math.abs(xs[best] - x) ? other : best), 0);
      const readings = series
        .toSorted((one, other) => other.values[place] - one.values[place])
        .slice(0, 10)
        .map(({ id, name, values }) =>
          h("div.reading", dot(id), h("span.line", name), h("span.figure", format(values[place]))),
        );
      tooltip.show(at, h("strong", nameOfX(place)), readings);
    });
  });
  return h("div.chart", { "--height": `${height}px`, role: "img", "aria-label": label }, canvas, tooltip.element);
}

export function sparkline(values, id) {
  const most = Math.max(...values) || 1;
  const d = values.map((value, place) => `${place ? "L" : "M"}${place} ${(1 - value / most).toFixed(3)}`).join("");
  const viewBox = `0 0 ${Math.max(1, values.length - 1)} 1`;
  return h(
    "svg.spark",
    { viewBox, preserveAspectRatio: "none", "aria-hidden": "true", "--colour": colourOf(id) },
    h("path", { d }),
  );
}
