// The map, and beside it whichever panel the address asks for.

import { empty, load, loading } from "../parts.js";
import { go, route } from "../route.js";
import { clusterList } from "../shared/cluster-list.js";
import { h } from "../shared/dom.js";
import { newMap } from "../shared/map.js";
import { documentPanel } from "./document.js";
import { listPanel, MAP_POINTS } from "./listing.js";
import { placePanel } from "./place.js";
import { filterOf, searchForm } from "./search.js";

const HOVER_MILLISECONDS = 120;
// Edits leave the points where they are, and the user's zoom should outlast them.
let camera = {};

export async function exploreView(context, signal) {
  const [stage, body, search] = [h("div.stage"), h("div.panel-body"), searchForm(context, signal)];
  const allClusters = clusterList(context.clusters, (cluster) => context.href({ cluster }));
  let [map, points, lit, life, listScroll] = [null, new Map(), () => ({}), null, 0];

  async function textOf(point, isStillWanted) {
    await new Promise((resolve) => setTimeout(resolve, HOVER_MILLISECONDS));
    if (!isStillWanted()) return null;
    return context.get("documents", { id: point.document_id }, signal).then(
      ({ items }) => items[0].text,
      () => null,
    );
  }
  async function buildMap() {
    const { items, total } = await context.get("map", { limit: MAP_POINTS }, signal);
    if (!items.length) return empty("Nothing to draw", "No document has words that the model knows.");
    points = new Map(items.map((point) => [point.document_id, point]));
    const layout = JSON.stringify([context.corpus.id, items[0].x, items[0].y]);
    if (camera.layout !== layout) camera = { layout };
    map = newMap({
      points: items,
      total,
      clusters: context.clusters,
      textOf,
      signal,
      camera,
      onCluster: (cluster) => go(context.at({ cluster })),
      onDocument: (point) => go(context.at({ document: point.document_id })),
    });
    map.highlight(lit(points));
    return map.element;
  }
  function showPanel(event) {
    const state = route();
    if (state.view && event) return;
    if (allClusters.isConnected) listScroll = body.scrollTop;
    life?.abort();
    life = new AbortController();
    const ended = AbortSignal.any([signal, life.signal]);
    /** `choose` is handed the map's points by id, now or when they arrive. */
    function highlight(choose) {
      lit = choose;
      map?.highlight(choose(points));
    }
    const isFiltered = Object.values(filterOf(state)).some(Boolean);
    const panel = state.document ? documentPanel : state.place ? placePanel : isFiltered ? listPanel : null;
    const hadFocus = body.contains(document.activeElement);
    search.show(state);
    if (!panel) {
      highlight(() => ({}));
      body.replaceChildren(allClusters);
      body.scrollTop = listScroll;
      if (hadFocus) body.focus({ preventScroll: true });
      return;
    }
    load(body, () => panel(context, state, { highlight, signal: ended }));
    if (hadFocus) body.focus({ preventScroll: true });
    if (search.element.getBoundingClientRect().top < 0) search.element.scrollIntoView();
  }

  const hasMap = context.model.dimensions > 0;
  if (hasMap) load(stage, buildMap, loading("Laying out the map…"));
  else
    search.element.append(
      h("p.quiet", `A ${context.model.algorithm} model has no map. Retrain with another algorithm for one.`),
    );
  body.tabIndex = -1;
  addEventListener("hashchange", showPanel, { signal });
  showPanel();
  return h(hasMap ? "div.explore" : "div.explore.mapless", hasMap && stage, h("section.panel", search.element, body));
}
