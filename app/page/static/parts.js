// Pieces that several views are made of.

import { attempt } from "./dialogs.js";
import { dot } from "./shared/colours.js";
import { fill, h } from "./shared/dom.js";

export const loading = (message = "Loading…") =>
  h("div.state.loading", { role: "status" }, h("div.spinner"), h("p", message));
export const empty = (title, explanation, ...actions) => h("div.state", h("h3", title), h("p", explanation), actions);

// Only an element's latest load may fill it.
const turns = new WeakMap();

/** Fills `element` with what `build` resolves to. Until then it shows `waiting`, and on a failure the reason. */
export function load(element, build, waiting = loading()) {
  const turn = {};
  turns.set(element, turn);
  const settle = (content) => turns.get(element) === turn && fill(element, content);
  if (waiting) fill(element, waiting);
  build().then(settle, (error) => {
    if (error.name === "AbortError") return;
    if (error instanceof TypeError) reportError(error);
    const again = h("button", { onclick: () => load(element, build) }, "Try again");
    settle(h("div.state", { role: "alert" }, h("h3", "This could not be shown"), h("p", error.message), again));
  });
  return element;
}

export function card({ title, about, tools }, ...content) {
  return h("section.card", h("header", h("div", h("h2", title), !!about && h("p.quiet", about)), tools), content);
}

export const tile = (name, value, about) =>
  h("div.tile", h("dt", name), h("dd", value), !!about && h("dd.quiet", about));

/** A heading that starts with "#" is that of a column of figures. */
export function table(headings, rows) {
  const cellOf = (tag, content, column) => h(headings[column].startsWith("#") ? `${tag}.figure` : tag, content);
  return h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((heading, column) => cellOf("th", heading.replace(/^#/, ""), column)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((content, column) => cellOf("td", content, column)),
          ),
        ),
      ),
    ),
  );
}

export function clusterLink(context, id, name) {
  const content = [dot(id), h("span.line", { dir: "auto", title: name }, name ?? "No cluster")];
  return id === null ? h("span.named", content) : h("a.named", { href: context.href({ cluster: id }) }, content);
}

/** A button that hands each further page to `show`. There is none where `page` is the last. */
export function moreButton(page, fetchFrom, show) {
  async function showNext() {
    page = await fetchFrom(page.next_cursor);
    show(page.items);
    element.hidden = !page.next_cursor;
  }
  const element = h(
    "div.more",
    { hidden: !page.next_cursor },
    h("button", { onclick: attempt(showNext) }, "Show more"),
  );
  return element;
}

export const brand = () =>
  h(
    "a.brand",
    { href: "#", "aria-label": "Shoal: all corpora" },
    h("img", { src: "static/icon.svg", alt: "", width: 24, height: 24 }),
    h("span", "Shoal"),
  );
