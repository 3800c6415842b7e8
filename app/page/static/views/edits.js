// What changes a corpus's model. Edits name the model on the screen, so one made on stale clusters is refused.

import { get, patch, post } from "../api.js";
import { ask, toast } from "../dialogs.js";
import { field, select } from "../forms.js";
import { refresh, route } from "../route.js";
import { h } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { trainingFields } from "./training-fields.js";

const send = (context, action, body) => post(`edits/${action}`, body, { model: context.model.id });
const here = (changes) => ({ ...route(), model: null, ...changes });
const nameInput = (attributes) => h("input", { name: "name", maxlength: 200, autocomplete: "off", ...attributes });

async function edit(context, action, body, changes) {
  await send(context, action, body);
  refresh(here(changes));
}

function otherClusters(context, but) {
  const others = context.clusters
    .filter(({ id }) => id !== but)
    .sort((one, other) => one.name.localeCompare(other.name));
  return select({ name: "cluster", required: true }, [
    ["", "Choose a cluster"],
    ...others.map(({ id, name, size }) => [id, `${name} (${number(size)})`]),
  ]);
}

export const rename = (context, cluster) =>
  ask({
    title: "Rename the cluster",
    body: field(
      "Name",
      nameInput({ value: cluster.name, required: true, onfocus: (event) => event.target.select() }),
      "It keeps this name through retraining.",
    ),
    confirm: "Rename",
    action: (form) => edit(context, "rename", { cluster: cluster.id, name: form.get("name") }),
  });

export const mergeWithAnother = (context, cluster) =>
  ask({
    title: `Merge “${cluster.name}”`,
    body: [field("With", otherClusters(context, cluster.id)), field("New name", nameInput(), "Optional.")],
    confirm: "Merge",
    action: (form) =>
      edit(context, "merge", {
        clusters: [cluster.id, Number(form.get("cluster"))],
        name: form.get("name").trim() || null,
      }),
  });

export const mergeAll = (context, ids) =>
  ask({
    title: `Merge ${counted(ids.length, "cluster")}`,
    body: field("New name", nameInput(), "Optional."),
    confirm: "Merge",
    action: (form) => edit(context, "merge", { clusters: ids, name: form.get("name").trim() || null }),
  });

export const split = (context, cluster) =>
  ask({
    title: `Split “${cluster.name}”`,
    body: field(
      "Number of parts",
      h("input", { name: "k", type: "number", min: 2, max: 100, value: 2, placeholder: "Automatic" }),
      "Leave it empty, and Shoal chooses.",
    ),
    confirm: "Split",
    async action(form) {
      const job = await send(context, "split", { cluster: cluster.id, k: Number(form.get("k")) || "auto" });
      context.follow(job, () => ({ corpus: context.corpus.id, view: "diff" }));
    },
  });

export const move = (context, { id, cluster }) =>
  ask({
    title: "Move the document",
    body: field("To", otherClusters(context, cluster)),
    confirm: "Move",
    action: (form) => edit(context, "move", { document_ids: [id], cluster: Number(form.get("cluster")) }),
  });

export async function undo(context) {
  await send(context, "undo");
  toast(`The ${context.model.edit.action} was undone.`);
  refresh(route().view === "diff" ? { corpus: context.corpus.id } : here());
}

export async function makeCurrent(context, modelId) {
  await patch(`corpora/${context.corpus.id}`, { model_id: modelId });
  refresh(here());
}

/** After a merge or a split, asking for the old k again would undo it. */
const optionsNow = ({ options, edit: change, k }) => ({
  ...options,
  k: change && options.k !== "auto" ? k : options.k,
});

export async function retrain(context, earlier = context.model && optionsNow(context.model)) {
  const { corpus, model } = context;
  const training = trainingFields(await get("algorithms"), earlier);
  const starts = [
    ["auto", "Automatic"],
    ["current", "The current clusters"],
    ["fresh", "Scratch"],
  ];
  ask({
    title: model ? "Retrain" : "Find clusters",
    body: [
      training.element,
      model &&
        field(
          "Start from",
          select({ name: "start" }, starts),
          "Clusters that persist keep their colours and the names you gave them.",
        ),
    ],
    confirm: "Start",
    async action(form) {
      const job = await post(`corpora/${corpus.id}/jobs`, {
        ...training.read(),
        start: form.get("start") ?? "auto",
        activate: true,
      });
      context.follow(job, () => ({ corpus: corpus.id, view: "diff", from: corpus.model_id }));
    },
  });
}
