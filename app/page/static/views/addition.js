// Adding the day's export to a corpus.

import { post } from "../api.js";
import { toast } from "../dialogs.js";
import { go, refresh } from "../route.js";
import { h } from "../shared/dom.js";
import { tally, uploader } from "./upload.js";

export async function additionView(context, signal) {
  const path = `corpora/${context.corpus.id}/documents`;
  const trends = { corpus: context.corpus.id, view: "trends" };
  async function send(form) {
    const added = await post(path, form);
    toast(`Stored: ${tally(added)}.`);
    if (!added.job) return refresh(trends);
    context.follow(added.job, () => trends);
    go(context.at());
  }
  return h(
    "div.sheet.narrow",
    h(
      "div",
      h("h2", "Add documents"),
      h(
        "p.quiet",
        "They are assigned to the present clusters. A document whose id is already here replaces the earlier one.",
      ),
    ),
    uploader({ path, confirm: "Add to the corpus", send, signal }),
  );
}
