// A cluster's colour follows from its id, so it stays through edits and retraining.

import { h } from "./dom.js";

// Each can be seen on both the light and the dark background.
const PALETTE = [
  "#4c7df0",
  "#f08c2e",
  "#1fae8f",
  "#e5506b",
  "#9a6be8",
  "#d4af1c",
  "#2bb3dc",
  "#e26bc0",
  "#6fb53a",
  "#b5754a",
  "#6c8ba8",
  "#f2765a",
  "#2f8f5b",
  "#b94fa0",
  "#8f9bf5",
  "#a09a35",
  "#1b8aa5",
  "#f097a8",
  "#cf4530",
  "#5fcdb8",
  "#7055d0",
  "#e3a869",
  "#b98fd0",
];
export const GREY = "#8b93a1";

export const colourOf = (id) => (id === null || id === undefined ? GREY : PALETTE[id % PALETTE.length]);
export const dot = (id) => h("span.dot", { "--colour": colourOf(id) });
