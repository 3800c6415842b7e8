// Every model of the corpus, and the way back to an earlier one.

import { get } from "../api.js";
import { attempt } from "../dialogs.js";
import { card, moreButton, table } from "../parts.js";
import { href } from "../route.js";
import { fill, h } from "../shared/dom.js";
import { decimal, moment, number } from "../shared/format.js";
import { makeCurrent } from "./edits.js";

const EDITS = { rename: "Renamed a cluster", merge: "Merged clusters", split: "Split a cluster", move: "Moved documents" };

export async function historyView(context, signal) {
  const corpus = context.corpus.id;
  const fetchFrom = (cursor) => get("models", { corpus, cursor, limit: 30 }, signal);
  const [page, models, body] = [await fetchFrom(), [], h("div")];
  const scores = ["acc", "nmi"].filter((name) => name in context.model.metrics);

  const row = ({ id, edit, parent_id: parent, is_current: isCurrent, algorithm, k, metrics, created_at: created }) => {
    const at = { corpus, model: isCurrent ? null : id };
    return [
      [h("a.line", { href: href(at) }, edit ? EDITS[edit.action] : parent ? "Retrained" : "Trained"), h("span.line.quiet", moment(created))],
      algorithm,
      number(k),
      ...scores.map((name) => (name in metrics ? decimal(metrics[name]) : "–")),
      h("div.row.end",
        !!parent && h("a.button.small", { href: href({ ...at, view: "diff" }) }, "What changed"),
        isCurrent ? h("span.badge.good", "Current") : h("button.small", { onclick: attempt(() => makeCurrent(context, id)) }, "Make current")),
    ];
  };
  function show(items) {
    models.push(...items);
    fill(body, table(["Model", "Algorithm", "#Clusters", ...scores.map((name) => `#${name.toUpperCase()}`), ""], models.map(row)));
  }
  show(page.items);
  const about = "Each training and each edit makes a model. Any of them can become the current one again.";
  return h("div.sheet", card({ title: "History", about }, body, moreButton(page, fetchFrom, show)));
}
