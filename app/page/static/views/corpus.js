// One corpus: its heading, its tabs and the view that is open.

import { get } from "../api.js";
import { attempt } from "../dialogs.js";
import { forgetKey, hasKey } from "../key.js";
import { brand, empty, load } from "../parts.js";
import { href, route } from "../route.js";
import { fill, h, icon, iconButton } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { additionView } from "./addition.js";
import { comparisonsView } from "./comparisons.js";
import { diffView } from "./diff.js";
import { download } from "./download.js";
import { makeCurrent, retrain, undo } from "./edits.js";
import { exploreView } from "./explore.js";
import { hierarchyView } from "./hierarchy.js";
import { historyView } from "./history.js";
import { jobBanner, untrained } from "./jobs.js";
import { qualityView } from "./quality.js";
import { trendsView } from "./trends.js";

// A view takes the context and a signal that ends it, and resolves to its content.
const VIEWS = new Map([
  ["", { tab: "Explore", build: exploreView }],
  ["trends", { tab: "Trends", build: trendsView }],
  ["hierarchy", { tab: "Hierarchy", build: hierarchyView }],
  ["quality", { tab: "Quality", build: qualityView }],
  ["compare", { tab: "Compare", build: comparisonsView }],
  ["history", { tab: "History", build: historyView }],
  ["diff", { under: "history", build: diffView }],
  ["add", { build: additionView }],
]);

export async function corpusScreen(signal) {
  const context = await fetchContext(signal).catch((error) => {
    if (!error.code?.endsWith("not_found")) throw error;
  });
  if (!context) {
    const back = h("a.button", { href: "#" }, "See all corpora");
    return {
      element: h(
        "div.screen",
        h("header.top", brand()),
        h("main", empty("This is no longer here", "The corpus or the model has been deleted.", back)),
      ),
    };
  }
  document.title = `${context.corpus.name} · Shoal`;
  if (!context.model)
    return { element: h("div.screen", heading(context), h("main", await untrained(context, signal))) };

  const [tabs, main, banner] = [h("nav.tabs", { "aria-label": "Views" }), h("main"), jobBanner(context, signal)];
  const links = [...VIEWS]
    .filter(([, { tab }]) => tab)
    .map(([view, { tab }]) => [view, h("a", { href: context.href({ view }) }, tab)]);
  fill(
    tabs,
    links.map(([, link]) => link),
  );
  context.follow = banner.follow;
  let open = null;

  function onMove() {
    const name = VIEWS.has(route().view) ? route().view : "";
    // Exploring follows the address by itself, so that the map stays as it is.
    if (name === "" && open?.name === "") return;
    open?.life.abort();
    open = { name, life: new AbortController() };
    const { build, under = name } = VIEWS.get(name);
    for (const [view, link] of links) link.ariaCurrent = view === under ? "page" : null;
    const ended = AbortSignal.any([signal, open.life.signal]);
    load(main, () => build(context, ended));
  }
  onMove();
  return { element: h("div.screen", heading(context), tabs, notCurrent(context), banner.element, main), onMove };
}

/** What every view needs. All of a screen's answers are of one model, whatever happens meanwhile. */
async function fetchContext(signal) {
  const state = route();
  const corpus = await get(`corpora/${encodeURIComponent(state.corpus)}`, {}, signal);
  const id = state.model ?? corpus.model_id;
  const [model, clusters] = id
    ? await Promise.all([
        get(`models/${encodeURIComponent(id)}`, {}, signal),
        get("clusters", { model: id, corpus: corpus.id }, signal),
      ])
    : [];
  const at = (more) => ({ corpus: corpus.id, model: state.model, ...more });
  return {
    corpus,
    model,
    clusters: clusters?.items,
    at,
    href: (more) => href(at(more)),
    get: (path, query, until) => get(path, { model: id, ...query }, until),
  };
}

function heading(context) {
  const { corpus, model } = context;
  const facts = [
    counted(corpus.document_count, "document"),
    ...(model ? [counted(model.k, "cluster"), model.algorithm] : []),
  ];
  const action = (selector, name, label, onclick) =>
    h(selector, { onclick, "aria-label": label }, icon(name), h("span", label));
  return h(
    "header.top",
    brand(),
    h("div.title", h("h1.line", corpus.name), h("p.quiet.line", facts.join(" · "))),
    model &&
      h(
        "div.row.actions",
        model.is_current &&
          !!model.edit &&
          !!model.parent_id &&
          action(
            "button",
            "undo",
            `Undo ${model.edit.action}`,
            attempt(() => undo(context)),
          ),
        hasKey() && iconButton("key", "Change the key", forgetKey),
        action("button", "add", "Add documents", () => (location.hash = href({ corpus: corpus.id, view: "add" }))),
        action(
          "button",
          "retrain",
          "Retrain",
          attempt(() => retrain(context)),
        ),
        action("button.primary", "download", "Download", () => download(context)),
      ),
  );
}

function notCurrent(context) {
  return (
    !context.model.is_current &&
    h(
      "div.banner",
      h("span.grow", "This is not the corpus's current model, so it cannot be edited."),
      h("button.small", { onclick: attempt(() => makeCurrent(context, context.model.id)) }, "Make it current"),
      h("a", { href: href({ corpus: context.corpus.id }) }, "Go to the current one"),
    )
  );
}
