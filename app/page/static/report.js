// The self-contained report. report.py joins this file to those that it imports.

import { clusterList, clusterSummary, totalSize } from "./shared/cluster-list.js";
import { fill, h, icon } from "./shared/dom.js";
import { counted, day, scores } from "./shared/format.js";
import { newMap } from "./shared/map.js";

function showReport({ title, model, clusters, points }) {
  const panel = h("div.panel-body");
  const open = (state) => (location.hash = new URLSearchParams(state));
  const map =
    points.length > 0 &&
    newMap({
      points,
      total: Math.max(points.length, totalSize(clusters)),
      clusters,
      textOf: (point) => point.snippet,
      onCluster: (cluster) => open({ cluster }),
      onDocument: (point) => open({ cluster: point.cluster, document: point.document_id }),
    });
  const texts = (heading, items) => [
    h("h3.panel-title", heading),
    h(
      "ul.items",
      items.map((each) => h("li.item", h("span.quiet", each.document_id), h("span", { dir: "auto" }, each.snippet))),
    ),
  ];

  function showPanel() {
    const state = new URLSearchParams(location.hash.slice(1));
    const cluster = clusters.find(({ id }) => String(id) === state.get("cluster"));
    const point = points.find((each) => each.document_id === state.get("document"));
    if (map) map.highlight({ cluster: cluster?.id, at: point });
    if (!cluster)
      return fill(
        panel,
        clusterList(clusters, (id) => `#cluster=${id}`),
      );
    fill(
      panel,
      h("div.panel-head", h("a.back", { href: "#" }, icon("back"), "All clusters"), clusterSummary(cluster, clusters)),
      point && texts("Chosen document", [point]),
      texts("Typical documents", cluster.examples),
    );
    panel.scrollTop = 0;
  }

  const facts = [
    counted(totalSize(clusters), "document"),
    counted(clusters.length, "cluster"),
    model.algorithm,
    ...scores(model.metrics),
    `made by Shoal on ${day(model.created_at)}`,
  ];
  document.body.append(
    h(
      "div.screen",
      h("header.top", h("div.title", h("h1", title), h("p.quiet", facts.join(" · ")))),
      h("main", h(map ? "div.explore" : "div.explore.mapless", map && map.element, h("section.panel", panel))),
    ),
  );
  addEventListener("hashchange", showPanel);
  showPanel();
}

showReport(JSON.parse(document.getElementById("content").textContent));
