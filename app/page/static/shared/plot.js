// What the map and the charts need of BokehJS. It draws marks and numbers only: users' text stays in the DOM.

import { h, fill } from "./dom.js";

export function newPlot(options) {
  return Bokeh.Plotting.figure({
    sizing_mode: "stretch_both",
    toolbar_location: null,
    tools: [],
    background_fill_color: null,
    border_fill_color: null,
    outline_line_color: null,
    context_menu: null,
    ...options,
  });
}

/** Draws the plot once its element is on the page, and lets it go at `signal`. */
export async function showPlot(plot, element, signal) {
  await new Promise((resolve) => {
    const observer = new ResizeObserver(() => element.clientWidth && resolve(observer.disconnect()));
    observer.observe(element);
  });
  const view = await Bokeh.Plotting.show(plot, element);
  // It would take the focus, and the keys with it.
  view.canvas_view.events_el.removeAttribute("tabindex");
  signal?.addEventListener("abort", () => plot.document.clear());
  return view;
}

export function pointerIn(element, event) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** A box that follows the pointer, and stays inside its parent. */
export function newTooltip() {
  const element = h("div.tooltip", { hidden: true });
  return {
    element,
    hide: () => (element.hidden = true),
    show([x, y], ...content) {
      fill(element, content).hidden = false;
      const { clientWidth, clientHeight } = element.parentNode;
      const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
      const [left, top] = [beside(x, element.offsetWidth, clientWidth), beside(y, element.offsetHeight, clientHeight)];
      element.style.translate = `${left}px ${top}px`;
    },
  };
}
