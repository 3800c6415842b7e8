// Labelled controls.

import { h } from "./shared/dom.js";

let fieldCount = 0;

export function field(label, control, hint) {
  control.id = `field-${++fieldCount}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    !!hint && h("span.quiet", { id: `${control.id}-hint` }, hint),
  );
}

/** `options` are values, or pairs of a value and its label. */
const pairs = (options) => options.map((option) => (Array.isArray(option) ? option : [option, option]));

export function select(attributes, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: String(value) === String(chosen) }, label);
  return h("select", attributes, pairs(options).map(option));
}

export function choices(legend, { name, type = "checkbox" }, options, chosen) {
  const choice = ([value, label]) =>
    h("label.choice", h("input", { type, name, value, checked: chosen.includes(value) }), label);
  return h("fieldset.field", h("legend", legend), h("div.row", pairs(options).map(choice)));
}

export const listed = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** A handler for a form's submission, which is handed the form's data. */
export const submitted = (action) => (event) => {
  event.preventDefault();
  action(new FormData(event.target));
};
