// Shows what the address asks for, and keeps on the screen whatever has not changed.

import { closeDialogs } from "./dialogs.js";
import { load, loading } from "./parts.js";
import { route } from "./route.js";
import { corpusScreen } from "./views/corpus.js";
import { homeScreen } from "./views/home.js";

let shown = null;

function show({ type }) {
  if (type === "hashchange") closeDialogs();
  const { corpus, model } = route();
  const key = JSON.stringify([corpus, model]);
  if (type === "hashchange" && shown.key === key) return shown.onMove?.();
  shown?.life.abort();
  const screen = (shown = { key, life: new AbortController() });
  const app = document.getElementById("app");
  // After an edit the old screen stays until the new one is ready, which spares a flash.
  const stays = type === "refresh";
  if (stays) app.firstElementChild.inert = true;
  async function build() {
    const { element, onMove } = await (corpus ? corpusScreen : homeScreen)(screen.life.signal);
    screen.onMove = onMove;
    return element;
  }
  load(app, build, stays ? null : loading());
}

addEventListener("hashchange", show);
addEventListener("refresh", show);
// A file that misses its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
show({ type: "start" });
