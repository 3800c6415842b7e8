// The one way in which elements are made. Strings become text nodes, so nothing is ever parsed as HTML.

const SVG_TAGS = new Set(["svg", "path", "circle"]);

/** `h("a.button", {href, onclick}, "Text", child)`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children, leaving out null, undefined and false. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => (child ?? false) !== false));
  return element;
}

const ICONS = {
  add: "M8 3v10M3 8h10",
  remove: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  back: "M10 3 5 8l5 5",
  close: "M4 4l8 8M12 4l-8 8",
  filter: "M2 4h12M4.5 8h7M7 12h2",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  upload: "M8 11V3M4.5 6 8 2.5 11.5 6M2.5 13.5h11",
  retrain: "M13.5 8a5.5 5.5 0 1 1-1.7-4M13 1.5v3h-3",
  undo: "M5.5 3 2.5 6l3 3M3 6h7a3.5 3.5 0 0 1 0 7H7",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  key: "M7.5 8.5 13.5 2.5M11.5 4.5l2 2M8.3 10.7a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  pencil: "M2.5 13.5l.7-3 8-8 2.3 2.3-8 8z",
};

export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));
}

export function iconButton(name, label, onclick) {
  return h("button.square", { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}
