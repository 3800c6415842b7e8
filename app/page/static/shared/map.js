// The documents on a plane, to pan, zoom, hover over and pick from.

import { colourOf, dot, GREY } from "./colours.js";
import { fill, h, iconButton } from "./dom.js";
import { counted, number, shortened } from "./format.js";
import { newDots } from "./map-dots.js";
import { newLabels } from "./map-labels.js";
import { newTooltip, pointerIn, showPlot } from "./plot.js";

const PICK_PIXELS = 12;
const MOST_RINGED = 100;
const KEY_MOVES = {
  ArrowLeft: [-0.1, 0, 1],
  ArrowRight: [0.1, 0, 1],
  ArrowUp: [0, 0.1, 1],
  ArrowDown: [0, -0.1, 1],
  "+": [0, 0, 0.7],
  "=": [0, 0, 0.7],
  "-": [0, 0, 1 / 0.7],
};

/**
 * `points` are the items of /map, out of `total`. `textOf(point, isStillWanted)` may return a promise.
 * The map notes in `camera` where the user has moved it, so that a later map of the same points can open there.
 */
export function newMap({ points, total, clusters, textOf, onDocument, onCluster, signal, camera = {} }) {
  const nameOf = new Map(clusters.map((cluster) => [cluster.id, cluster.name]));
  const dots = newDots(points);
  const { xRange, yRange } = dots;
  const [canvas, names, pin, tooltip] = [
    h("div.map-canvas"),
    h("div"),
    h("div.map-pin", { hidden: true }),
    newTooltip(),
  ];
  const size = { width: 1, height: 1 };
  let labels, colouredBy, pressedAt;
  let [focused, pinned, hovered] = [null, null, null];

  const toScreen = ({ x, y }) => [
    ((x - xRange.start) / (xRange.end - xRange.start)) * size.width,
    ((yRange.end - y) / (yRange.end - yRange.start)) * size.height,
  ];
  const unitsPerPixel = () => (xRange.end - xRange.start) / size.width;
  const centre = () => [(xRange.start + xRange.end) / 2, (yRange.start + yRange.end) / 2];

  function look([x, y], scale) {
    xRange.setv({ start: x - (scale * size.width) / 2, end: x + (scale * size.width) / 2 });
    yRange.setv({ start: y - (scale * size.height) / 2, end: y + (scale * size.height) / 2 });
  }
  function move(right, up, zoom) {
    const [[x, y], scale] = [centre(), unitsPerPixel()];
    look([x + right * scale * size.width, y + up * scale * size.height], scale * zoom);
  }
  function showWhole() {
    const [[left, right], [bottom, top]] = ["x", "y"].map((axis) => extent(points.map((point) => point[axis])));
    const scale = Math.max((right - left) / (size.width * 0.92), (top - bottom) / (size.height * 0.86)) || 0.01;
    look([(left + right) / 2, (bottom + top) / 2], scale);
    camera.movedTo = null;
  }
  let frame = 0;
  function placeSoon() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      labels.place(toScreen, size.width, size.height, colouredBy === "cluster" ? focused : null);
      pin.hidden = !pinned;
      if (pinned)
        pin.style.translate = toScreen(pinned)
          .map((at) => `${at}px`)
          .join(" ");
    });
  }
  function colourBy(field) {
    colouredBy = field;
    const groups = [...Map.groupBy(points, (point) => point[field])]
      .filter(([key]) => key !== null)
      .map(([key, members], place) => {
        const [name, id] = field === "cluster" ? [nameOf.get(key), key] : [key, place];
        return { key, name, colour: colourOf(id), points: members };
      });
    const colours = new Map(groups.map((group) => [group.key, group.colour]));
    dots.restyle({ colour: (point) => colours.get(point[field]) ?? GREY });
    labels = newLabels(groups);
    fill(names, labels.element);
    placeSoon();
  }
  function nearest([x, y]) {
    const scale = unitsPerPixel();
    const at = { x: xRange.start + x * scale, y: yRange.end - y * scale };
    let [best, least] = [null, (PICK_PIXELS * scale) ** 2];
    for (const point of points) {
      const squared = (point.x - at.x) ** 2 + (point.y - at.y) ** 2;
      if (squared < least) [best, least] = [point, squared];
    }
    return best;
  }
  function under(event) {
    const at = pointerIn(canvas, event);
    const cluster = colouredBy === "cluster" ? labels.keyAt(at) : undefined;
    return { cluster, point: cluster === undefined ? nearest(at) : null };
  }
  async function hover(event) {
    const { cluster, point = null } = event.buttons || event.type === "pointerleave" ? {} : under(event);
    canvas.classList.toggle("picking", !!point || cluster !== undefined);
    if (point === hovered) return;
    hovered = point;
    if (!point) return tooltip.hide();
    const heading = h("strong", dot(point.cluster), nameOf.get(point.cluster) ?? "No cluster");
    const label = point.label !== null && h("p.quiet", `Label: ${point.label}`);
    tooltip.show(toScreen(point), heading, label);
    const text = await textOf(point, () => hovered === point);
    if (hovered === point && text)
      tooltip.show(toScreen(point), heading, h("p", { dir: "auto" }, shortened(text, 240)), label);
  }

  canvas.addEventListener("pointermove", hover);
  canvas.addEventListener("pointerleave", hover);
  canvas.addEventListener("pointerdown", (event) => (pressedAt = pointerIn(canvas, event)), true);
  canvas.addEventListener("click", (event) => {
    const at = pointerIn(canvas, event);
    const isDrag = !pressedAt || Math.hypot(at[0] - pressedAt[0], at[1] - pressedAt[1]) > 5;
    const { cluster, point } = isDrag ? {} : under(event);
    if (point) onDocument(point);
    else if (cluster !== undefined) onCluster(cluster);
  });
  for (const range of [xRange, yRange]) {
    range.change.connect(() => {
      [camera.movedTo, hovered] = [[centre(), unitsPerPixel()], null];
      tooltip.hide();
      if (element.classList.contains("drawn")) dots.moving(unitsPerPixel());
      placeSoon();
    });
  }
  const resizing = new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    Object.assign(size, { width: contentRect.width, height: contentRect.height });
    dots.fitTo(size.width * size.height);
    if (camera.movedTo) look(...camera.movedTo);
    else showWhole();
  });
  resizing.observe(canvas);
  signal?.addEventListener("abort", () => resizing.disconnect());

  const onkeydown = (event) => {
    if (event.target !== element || event.ctrlKey || event.metaKey || event.altKey || !KEY_MOVES[event.key]) return;
    event.preventDefault();
    move(...KEY_MOVES[event.key]);
  };
  const element = h(
    "div.map",
    {
      tabindex: 0,
      role: "group",
      "aria-label": "Map of the documents. Arrow keys pan; plus and minus zoom.",
      onkeydown,
    },
    canvas,
    names,
    pin,
    tooltip.element,
    h(
      "div.map-zoom",
      iconButton("add", "Zoom in", () => move(...KEY_MOVES["+"])),
      iconButton("remove", "Zoom out", () => move(...KEY_MOVES["-"])),
      iconButton("fit", "Show the whole map", showWhole),
    ),
    h(
      "div.map-note",
      h(
        "span",
        `${points.length < total ? `A sample of ${number(points.length)} of ` : ""}${counted(total, "document")}`,
      ),
      points.some((point) => point.label !== null) &&
        h(
          "select",
          { "aria-label": "Colour by", onchange: (event) => colourBy(event.target.value) },
          h("option", { value: "cluster" }, "Colour by cluster"),
          h("option", { value: "label" }, "Colour by label"),
        ),
    ),
  );
  colourBy("cluster");
  showPlot(dots.plot, canvas, signal)
    .then((view) => view.ready)
    .then(() => element.classList.add("drawn"));

  return {
    element,
    /** Fades all but a cluster and some documents, and pins a place. What is left out is cleared. */
    highlight({ cluster = null, ids = [], isOnlyIds = false, at = null } = {}) {
      const wanted = new Set(ids);
      const marked = points.filter((point) => wanted.has(point.document_id));
      const isLit = (point) =>
        wanted.has(point.document_id) || (!isOnlyIds && (cluster === null || point.cluster === cluster));
      pinned = at;
      focused =
        cluster !== null ? new Set([cluster]) : isOnlyIds ? new Set(marked.map((point) => point.cluster)) : null;
      dots.restyle({ isLit, greysRest: isOnlyIds, ringed: marked.length > MOST_RINGED ? [] : marked });
      placeSoon();
    },
  };
}

const extent = (values) => [Math.min(...values), Math.max(...values)];
