// A job's progress, and what follows when it ends.

import { get, isActive, poll, post } from "../api.js";
import { attempt, showFailure, toast } from "../dialogs.js";
import { empty } from "../parts.js";
import { refresh } from "../route.js";
import { fill, h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { retrain } from "./edits.js";

const STAGES = {
  read: "Reading the documents",
  features: "Counting words",
  encode: "Encoding the texts",
  search: "Searching for clusters",
  train: "Training the model",
  describe: "Naming the clusters",
  assign: "Assigning documents",
  save: "Saving",
};

/** The elements that show a job, and a promise of the job as it ended. */
function watch(job, signal) {
  const [stage, bar, done] = [
    h("span", { role: "status" }),
    h("progress", { "aria-label": "Progress" }),
    h("span.figure.quiet"),
  ];
  function show({ status, progress }) {
    const text =
      status === "queued"
        ? "Waiting for a worker"
        : (STAGES[progress.stage] ?? (progress.fraction ? "Working" : "Starting"));
    if (stage.textContent !== text) fill(stage, text);
    bar.value = progress.fraction;
    fill(done, percent(progress.fraction));
  }
  show(job);
  const cancel = h("button.small", { onclick: attempt(() => post(`jobs/${job.id}/cancel`)) }, "Cancel");
  const ended = poll(`jobs/${job.id}`, show, signal).then((last) => {
    for (const warning of last.warnings) toast(warning, { stays: true });
    return last;
  });
  return { stage, bar, done, cancel, ended };
}

/** For a corpus with no model: its first job, or why there is none. */
export async function untrained(context, signal) {
  const [job] = (await get("jobs", { corpus: context.corpus.id, limit: 1 }, signal)).items;
  context.follow = () => refresh();
  if (job && isActive(job)) {
    const { stage, bar, done, cancel, ended } = watch(job, signal);
    ended.then(() => refresh(), showFailure);
    return h(
      "div.card.training",
      h("h2", "Finding clusters"),
      h("div.row", h("span.grow", stage), done),
      bar,
      h("div.row", h("span.grow.quiet", "You can leave this page and come back."), cancel),
    );
  }
  // It may have ended since the corpus was fetched.
  if (job?.model_id && (await get(`corpora/${context.corpus.id}`, {}, signal)).model_id) return refresh();
  const title = { failed: "Training failed", cancelled: "Training was cancelled" }[job?.status] ?? "No model yet";
  const start = h("button.primary", { onclick: attempt(() => retrain(context, job?.options)) }, "Find clusters");
  return h(
    "div.card.training",
    empty(title, job?.error?.detail ?? "The documents are stored, and ready to be clustered.", start),
  );
}

/** A strip under the tabs. `follow(job, then)` shows a job in it, and goes to the state `then(job)` once it succeeds. */
export function jobBanner(context, signal) {
  const element = h("div");
  const followed = new Set();

  async function follow(job, then) {
    if (followed.has(job.id)) return;
    followed.add(job.id);
    const { stage, bar, done, cancel, ended } = watch(job, signal);
    const strip = element.appendChild(h("div.banner", stage, bar, done, cancel));
    const last = await ended.catch(showFailure);
    strip.remove();
    if (last?.status === "succeeded") refresh(then?.(last));
    else if (last) toast(last.error?.detail ?? "The job was cancelled.", { isError: !!last.error });
  }
  async function resume() {
    const query = { corpus: context.corpus.id };
    const active = (await get("jobs", { ...query, limit: 20 }, signal)).items.filter(isActive);
    if (!active.length) return;
    // A comparison's runs are shown in its own view.
    const { items } = await get("comparisons", query, signal);
    const runs = new Set(
      items.flatMap((each) => each.items).flatMap((setting) => setting.runs.map((run) => run.job_id)),
    );
    const job = active.findLast(({ id }) => !runs.has(id));
    if (job) follow(job);
  }
  resume().catch(showFailure);
  return { element, follow };
}
