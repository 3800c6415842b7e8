// The map's marks. A canvas takes a few microseconds for each, so while it moves, those that others hide are left out.

import { GREY } from "./colours.js";
import { newPlot } from "./plot.js";

const CELL_PIXELS = 4;
const MOST_MOVING = 2500;
const SETTLE_MILLISECONDS = 250;

export function newDots(points) {
  const [xRange, yRange] = [new Bokeh.Range1d({ start: 0, end: 1 }), new Bokeh.Range1d({ start: 0, end: 1 })];
  const zoom = new Bokeh.WheelZoomTool({ zoom_on_axis: false });
  const plot = newPlot({
    x_range: xRange,
    y_range: yRange,
    x_axis_type: null,
    y_axis_type: null,
    min_border: 0,
    tools: [new Bokeh.PanTool(), zoom],
    active_scroll: zoom,
    // Bokeh's own thinning turns the marks grey.
    lod_threshold: null,
  });
  const style = { colour: () => GREY, isLit: () => true, greysRest: false, ringed: [] };
  const columns = (some) => ({
    x: Float32Array.from(some, ({ x }) => x),
    y: Float32Array.from(some, ({ y }) => y),
    colour: some.map((point) => (style.greysRest && !style.isLit(point) ? GREY : style.colour(point))),
    alpha: Float32Array.from(some, (point) => (style.isLit(point) ? 0.8 : style.greysRest ? 0.05 : 0.14)),
  });
  const [source, rings] = [0, 1].map(() => new Bokeh.ColumnDataSource({ data: columns([]) }));
  const marks = { x: { field: "x" }, y: { field: "y" }, fill_color: { field: "colour" } };
  const { glyph } = plot.scatter({ ...marks, source, fill_alpha: { field: "alpha" }, line_color: null });
  plot.scatter({ ...marks, source: rings, size: 10, line_color: "white", line_width: 1.5 });
  let [thinnedAt, settling] = [null, 0];

  function restyle(changes) {
    Object.assign(style, changes);
    [source.data, rings.data, thinnedAt] = [columns(points), columns(style.ringed), null];
  }
  /** To be called on each step of a pan or zoom. */
  function moving(unitsPerPixel) {
    if (points.length <= MOST_MOVING) return;
    if (!thinnedAt || Math.abs(Math.log2(unitsPerPixel / thinnedAt)) > 0.7) {
      thinnedAt = unitsPerPixel;
      source.data = columns(onePerCell(points, CELL_PIXELS * unitsPerPixel));
    }
    clearTimeout(settling);
    settling = setTimeout(restyle, SETTLE_MILLISECONDS);
  }
  const fitTo = (area) => (glyph.size = Math.max(2.5, Math.min(9, 0.45 * Math.sqrt(area / points.length))));
  return { plot, xRange, yRange, restyle, moving, fitTo };
}

function onePerCell(points, side) {
  const cellOf = ({ x, y }) => Math.round(x / side) * 2 ** 20 + Math.round(y / side);
  return [...new Map(points.map((point) => [cellOf(point), point])).values()];
}
