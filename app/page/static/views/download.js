// Saving the documents with their clusters.

import { send } from "../api.js";
import { ask } from "../dialogs.js";
import { choices } from "../forms.js";
import { route } from "../route.js";
import { h } from "../shared/dom.js";
import { filterOf } from "./search.js";

const FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel"],
  ["parquet", "Parquet"],
  ["jsonl", "JSON Lines"],
];

export function download({ corpus, model }) {
  const filter = filterOf(route());
  const scopes = [
    ["all", "All"],
    ["listed", "Only the open cluster or search"],
  ];
  ask({
    title: "Download",
    body: [
      h("p.quiet", "A row for each document, with your own columns and its cluster."),
      choices("Format", { name: "format", type: "radio" }, FORMATS, ["csv"]),
      Object.values(filter).some(Boolean) && choices("Documents", { name: "scope", type: "radio" }, scopes, ["all"]),
    ],
    confirm: "Download",
    async action(form) {
      const format = form.get("format");
      // A plain link could not carry the key.
      const response = await send("GET", "export", {
        query: { model: model.id, format, ...(form.get("scope") === "listed" && filter) },
      });
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: `${corpus.name.replace(/\.\w+$/, "")}-clusters.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  });
}
