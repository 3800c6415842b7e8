// Every model of the corpus, and the way back to an earlier one.

import { get } from "../api.js";
import { attempt } from "../dialogs.js";
import { card, moreButton } from "../parts.js";
import { href } from "../route.js";
import { h } from "../shared/dom.js";
import { counted, moment, scores } from "../shared/format.js";
import { makeCurrent } from "./edits.js";

const EDITS = {
  rename: "Renamed a cluster",
  merge: "Merged clusters",
  split: "Split a cluster",
  move: "Moved documents",
};

export async function historyView(context, signal) {
  const corpus = context.corpus.id;
  const fetchFrom = (cursor) => get("models", { corpus, cursor, limit: 30 }, signal);
  const page = await fetchFrom();

  function item({ id, edit, parent_id: parent, is_current: isCurrent, algorithm, k, metrics, created_at: created }) {
    const at = { corpus, model: isCurrent ? null : id };
    return h(
      "li",
      h(
        "a.grow",
        { href: href(at) },
        h("strong.line", edit ? EDITS[edit.action] : parent ? "Retrained" : "Trained"),
        h("span.quiet", [moment(created), counted(k, "cluster"), algorithm, ...scores(metrics)].join(" · ")),
      ),
      h(
        "div.row",
        !!parent && h("a.button.small", { href: href({ ...at, view: "diff" }) }, "What changed"),
        isCurrent
          ? h("span.badge.good", "Current")
          : h("button.small", { onclick: attempt(() => makeCurrent(context, id)) }, "Make current"),
      ),
    );
  }
  const list = h("ul.records", page.items.map(item));
  const about = "Each training and each edit makes a model. Any of them can become the current one again.";
  return h(
    "div.sheet.narrow",
    card(
      { title: "History", about },
      list,
      moreButton(page, fetchFrom, (items) => list.append(...items.map(item))),
    ),
  );
}
