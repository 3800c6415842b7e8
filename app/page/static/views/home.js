// The first screen: a place to drop a file, and the corpora.

import { get, patch, post, remove } from "../api.js";
import { ask } from "../dialogs.js";
import { field } from "../forms.js";
import { forgetKey, hasKey } from "../key.js";
import { brand, card, empty, moreButton } from "../parts.js";
import { go, href, refresh } from "../route.js";
import { h, iconButton } from "../shared/dom.js";
import { counted, moment } from "../shared/format.js";
import { trainingFields } from "./training-fields.js";
import { uploader } from "./upload.js";

export async function homeScreen(signal) {
  const [page, algorithms] = await Promise.all([get("corpora", { limit: 30 }, signal), get("algorithms", {}, signal)]);
  document.title = "Shoal";
  const training = trainingFields(algorithms);
  const hero = h(
    "div.hero",
    h("h1", "See what your texts are about"),
    h("p", "Shoal sorts tickets, reviews or articles into clusters, names them, and lays them out on a map."),
  );
  const list = h("ul.records", page.items.map(corpusItem));
  const corpora = card(
    { title: "Corpora" },
    page.items.length
      ? [
          list,
          moreButton(
            page,
            (cursor) => get("corpora", { cursor }),
            (items) => list.append(...items.map(corpusItem)),
          ),
        ]
      : empty("Nothing here yet", "Each file that you cluster is kept here, ready for the next day's documents."),
  );
  const upload = uploader({
    path: "corpora",
    previewFields: { train: false },
    extra: card({ title: "Clustering" }, training.element),
    confirm: "Find clusters",
    onFile: (file) => (hero.hidden = corpora.hidden = !!file),
    async send(form) {
      for (const [name, value] of Object.entries(training.read())) {
        if (name === "stop_words") value.forEach((word) => form.append(name, word));
        else form.set(name, typeof value === "object" ? JSON.stringify(value) : value);
      }
      go({ corpus: (await post("corpora", form)).corpus.id });
    },
    signal,
  });
  const top = h(
    "header.top",
    brand(),
    h("span.grow"),
    h("a", { href: "docs" }, "API"),
    hasKey() && h("button.small", { onclick: forgetKey }, "Change key"),
  );
  return { element: h("div.screen", top, h("main", h("div.sheet.narrow", hero, upload, corpora))) };
}

function corpusItem(corpus) {
  const path = `corpora/${corpus.id}`;
  const rename = () =>
    ask({
      title: "Rename the corpus",
      body: field("Name", h("input", { name: "name", value: corpus.name, required: true, maxlength: 200 })),
      confirm: "Rename",
      action: (form) => patch(path, { name: form.get("name") }).then(() => refresh()),
    });
  const discard = () =>
    ask({
      title: `Delete ${corpus.name}?`,
      body: h(
        "p",
        `This deletes ${counted(corpus.document_count, "document")} and all of their models. It cannot be undone.`,
      ),
      confirm: "Delete",
      isDangerous: true,
      action: () => remove(path).then(() => refresh()),
    });
  return h(
    "li",
    h(
      "a.grow",
      { href: href({ corpus: corpus.id }) },
      h("strong.line", corpus.name),
      h("span.quiet", `${counted(corpus.document_count, "document")} · ${moment(corpus.created_at)}`),
    ),
    !corpus.model_id && h("span.badge", "No model yet"),
    iconButton("pencil", `Rename ${corpus.name}`, rename),
    iconButton("trash", `Delete ${corpus.name}`, discard),
  );
}
