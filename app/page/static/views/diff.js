// What changed between a model and an earlier one.

import { patch } from "../api.js";
import { attempt } from "../dialogs.js";
import { card, clusterLink, empty, table, tile } from "../parts.js";
import { refresh, route } from "../route.js";
import { dot } from "../shared/colours.js";
import { h } from "../shared/dom.js";
import { number, percent, signed } from "../shared/format.js";

export async function diffView(context, signal) {
  const from = route().from ?? context.model.parent_id;
  if (!from) return empty("Nothing to compare", "This model did not replace another.");
  const diff = await context.get("diff", { from }, signal);
  const sized = (name, size) => h("div.reading", name, h("span.figure.quiet", number(size)));
  const was = ({ id, name, size }) => sized(h("span.named", dot(id), h("span.line", { dir: "auto" }, name)), size);
  const is = ({ id, name, size }) => sized(clusterLink(context, id, name), size);
  const change = (before, after) =>
    h("div.tile", before.map(was), h("span.arrow", { "aria-label": "became" }, "↓"), after.map(is));
  const section = (title, tiles) => tiles.length > 0 && card({ title }, h("div.grid", tiles));
  const explained = [...diff.split.flatMap(({ after }) => after), ...diff.merged.flatMap(({ before }) => before)];
  const isUnexplained = ({ id }) => !explained.some((each) => each.id === id);

  async function goBack() {
    await patch(`corpora/${context.corpus.id}`, { model_id: from });
    refresh({ corpus: context.corpus.id });
  }
  const tools = [
    context.model.is_current && h("button", { onclick: attempt(goBack) }, "Go back to the earlier model"),
    h("a.button.primary", { href: context.href() }, "Explore this one"),
  ];
  const growth = ({ before, after }) => after.size - before.size;
  const kept = diff.kept.toSorted((one, other) => Math.abs(growth(other)) - Math.abs(growth(one)));
  const keptRow = ({ before, after }) => [
    [clusterLink(context, after.id, after.name), before.name !== after.name && h("span.quiet", `was ${before.name}`)],
    number(before.size),
    number(after.size),
    signed(after.size - before.size),
  ];
  return h(
    "div.sheet",
    card(
      { title: "What changed", tools },
      h(
        "dl.tiles",
        tile("Stayed put", percent(diff.same_cluster_share), "of the documents"),
        ["kept", "appeared", "vanished", "split", "merged"].map((kind) =>
          tile(kind[0].toUpperCase() + kind.slice(1), number(diff[kind].length), "clusters"),
        ),
      ),
    ),
    section(
      "Split",
      diff.split.map(({ before, after }) => change([before], after)),
    ),
    section(
      "Merged",
      diff.merged.map(({ before, after }) => change(before, [after])),
    ),
    section(
      "Appeared",
      diff.appeared.filter(isUnexplained).map((each) => h("div.tile", is(each))),
    ),
    section(
      "Vanished",
      diff.vanished.filter(isUnexplained).map((each) => h("div.tile", was(each))),
    ),
    kept.length > 0 &&
      card(
        { title: "Kept", about: "The most changed first." },
        table(["Cluster", "#Before", "#After", "#Change"], kept.map(keptRow)),
      ),
  );
}
