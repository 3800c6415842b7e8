// The names on the map: each beside its group, as many as fit without touching, the largest groups first.

import { h } from "./dom.js";

const MOST_LABELS = 300;
const MOST_CANDIDATES = 40;
const GAP_PIXELS = 5;
/** A group that is wider than this on the screen has room for its name inside it. */
const WIDEST_RADIUS_PIXELS = 70;

const distance = (one, other) => Math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2);

/** The point with the most others close by. A mean could fall between a group's islands. */
export function densest(points) {
  const some = points.slice(0, MOST_CANDIDATES);
  const spread = (point) => some.reduce((sum, other) => sum + Math.sqrt(distance(point, other)), 0);
  const spreads = some.map(spread);
  return some[spreads.indexOf(Math.min(...spreads))];
}

/** The centre of a group's main island, and a point at about its edge. */
function island(points) {
  const centre = densest(points);
  const distances = Float32Array.from(points, (point) => distance(point, centre)).sort();
  return { centre, edge: { x: centre.x + 1.8 * distances[Math.floor(points.length * 0.45)], y: centre.y } };
}

/** `groups` have a `key`, a `name`, a `colour` and `points`. */
export function newLabels(groups) {
  const labels = groups
    .toSorted((one, other) => other.points.length - one.points.length)
    .slice(0, MOST_LABELS)
    .map(({ key, name, colour, points }) => ({
      key,
      ...island(points),
      element: h("span.map-label", { "--colour": colour, dir: "auto" }, name),
    }));

  /** The names of `focused`, a set of keys or null, go first, and the others fade. */
  function place(toScreen, mapWidth, mapHeight, focused) {
    const isFocused = ({ key }) => !!focused?.has(key);
    for (const label of labels) {
      const [x, y] = toScreen(label.centre);
      label.width ||= label.element.offsetWidth;
      label.height ||= label.element.offsetHeight;
      label.radius = Math.min(toScreen(label.edge)[0] - x, WIDEST_RADIUS_PIXELS) + GAP_PIXELS;
      label.core = { x, y, width: label.radius, height: label.radius };
    }
    const taken = [];
    for (const label of labels.toSorted((one, other) => isFocused(other) - isFocused(one))) {
      const {
        core: { x, y },
        width,
        height,
        radius,
        element,
      } = label;
      const [across, up] = [radius + width / 2, radius + height / 2];
      const inside = (at) => Math.max(width / 2, Math.min(at, mapWidth - width / 2));
      const free = [
        [inside(x), y - up],
        [inside(x), y + up],
        [x + across, y],
        [x - across, y],
      ]
        .map(([x, y]) => ({ x, y, width, height }))
        .filter((box) => box.x === inside(box.x) && box.y > height / 2 && !taken.some((other) => touch(box, other)));
      const clear = free.find((box) => !labels.some((other) => other !== label && touch(box, other.core)));
      const box =
        x > 0 &&
        x < mapWidth &&
        y > 0 &&
        y < mapHeight &&
        (clear ?? ((isFocused(label) && focused.size === 1) || radius > 20 ? free[0] : null));
      label.box = box;
      element.style.visibility = box ? "visible" : "hidden";
      if (!box) continue;
      taken.push(box);
      element.classList.toggle("faded", focused !== null && !isFocused(label));
      element.style.translate = `${Math.round(box.x - width / 2)}px ${Math.round(box.y - height / 2)}px`;
    }
  }
  /** The names let the pointer through, so that a drag or a zoom can start on one. */
  const keyAt = ([x, y]) => labels.find(({ box }) => box && touch(box, { x, y, width: 0, height: 0 }))?.key;
  // The list beside the map holds the same names, for the keyboard and for screen readers.
  return {
    element: h(
      "div.map-labels",
      { "aria-hidden": "true" },
      labels.map((label) => label.element),
    ),
    place,
    keyAt,
  };
}

/** Boxes are given by their centres. */
function touch(one, other) {
  return (
    2 * Math.abs(one.x - other.x) < one.width + other.width && 2 * Math.abs(one.y - other.y) < one.height + other.height
  );
}
