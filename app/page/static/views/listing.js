// The panel of a cluster's documents, or of those that a search finds.

import { showFailure } from "../dialogs.js";
import { empty, moreButton } from "../parts.js";
import { clusterSummary } from "../shared/cluster-list.js";
import { dot } from "../shared/colours.js";
import { h, icon } from "../shared/dom.js";
import { counted, day } from "../shared/format.js";
import { mergeWithAnother, rename, split } from "./edits.js";
import { filterOf } from "./search.js";

/** A filtered map is a part of the whole one only if both are asked for as many points. */
export const MAP_POINTS = 10_000;
const PAGE = 50;
const EXCERPT_CHARACTERS = 320;

export const backLink = (context, label = "All clusters", state = {}) =>
  h("a.back", { href: context.href(state) }, icon("back"), label);

export async function listPanel(context, state, { highlight, signal }) {
  const cluster = context.clusters.find(({ id }) => String(id) === state.cluster);
  if (state.cluster && !cluster)
    return empty("No such cluster", "It may have been merged into another.", backLink(context));
  const filter = filterOf(state);
  const isSearch = Object.values({ ...filter, cluster: null }).some(Boolean);
  const fetchFrom = (cursor) => context.get("documents", { ...filter, limit: PAGE, cursor }, signal);
  const [list, title] = [h("ul.items", { "aria-label": "Documents" }), h("h3.panel-title")];
  const page = await fetchFrom();

  function show(items) {
    list.append(
      ...items.map((each) =>
        documentItem(context, each, { words: state.q, withCluster: !cluster, note: each.time && day(each.time) }),
      ),
    );
    const count = list.children.length;
    const found = items.length === PAGE ? `The first ${count} matches` : counted(count, "match", "matches");
    title.textContent = isSearch ? found : "Documents, the most typical first";
  }
  async function lightMatches() {
    const { items } = await context.get("map", { ...filter, limit: MAP_POINTS }, signal);
    highlight(() => ({ cluster: cluster?.id, ids: items.map((point) => point.document_id), isOnlyIds: true }));
  }
  show(page.items);
  highlight(() => ({ cluster: cluster?.id }));
  if (isSearch && context.model.dimensions > 0) lightMatches().catch(showFailure);
  const edits = [
    ["Rename", rename],
    ["Merge", mergeWithAnother],
    ["Split", split],
  ];
  return [
    h(
      "div.panel-head",
      backLink(context),
      cluster && clusterSummary(cluster, context.clusters),
      cluster &&
        context.model.is_current &&
        h(
          "div.row",
          edits.map(([label, start]) => h("button.small", { onclick: () => start(context, cluster) }, label)),
        ),
    ),
    page.items.length
      ? [title, list, moreButton(page, fetchFrom, show)]
      : empty("No documents match", "Try fewer words, or clear the filters."),
  ];
}

/** For an item of /documents or of /similar. */
export function documentItem(
  context,
  { document_id: id, text, snippet, cluster, name },
  { words, withCluster = true, note },
) {
  return h(
    "li",
    h(
      "a.item",
      { href: context.href({ document: id }) },
      h("span.excerpt", { dir: "auto" }, excerpt(text ?? snippet ?? "", words)),
      h(
        "span.about.quiet",
        withCluster && dot(cluster),
        h("span.line", withCluster ? (name ?? "No cluster") : id),
        !!note && h("span.figure", note),
      ),
    ),
  );
}

/** The text's beginning or, in a search, the part around the first match, with the matches marked. */
function excerpt(text, words = "") {
  const terms = [...words.matchAll(/"([^"]+)"|([^\s"]+)/g)].map(([, phrase, word]) =>
    (phrase ?? word).replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`),
  );
  if (!terms.length) return text.slice(0, EXCERPT_CHARACTERS) || h("i.quiet", "No text");
  const pattern = new RegExp(`(${terms.join("|")})`, "iu");
  const first = text.search(pattern);
  const start = first > 90 ? first - 50 : 0;
  const parts = text.slice(start, start + EXCERPT_CHARACTERS).split(pattern);
  return [start > 0 && "…", parts.map((part, place) => (place % 2 ? h("mark", part) : part))];
}
