"""A split job: cluster one cluster's members, and make a model in which the parts take its place.

The parts have to be predicted like any cluster, so this is the one edit that makes a new fit.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from models.algorithms.task import Progress
from models.assignments import Assignments
from models.errors import ModelError
from models.fit import Split
from models.layer import Layer
from models.metrics import after_regrouping
from models.options import TrainingOptions
from models.saved import load_fit, save_fit
from models.training import Training, train
from store import corpora, fits, jobs, models
from store.database import Database, Row
from store.documents import AssignedDocuments
from store.filters import Filter, Members
from store.records import Claim, NewComponent, NewFit, NewModel
from worker.rows import forget_what_left, new_assignments, new_components, texts_of, vectors_of


def run(database: Database, claim: Claim, progress: Progress) -> None:
    """Starts again if the cluster was retrained or merged in the meantime."""
    while not _split(database, claim, progress):
        pass


def _split(database: Database, claim: Claim, progress: Progress) -> bool:
    with database.snapshot() as connection:
        job = jobs.held(connection, claim)
        cluster = job.request["cluster"]
        model, layer = _model_to_split(connection, job)
        sources, with_vectors = layer.components_of(cluster), model.options["encoder"] == "provided"
        members = Filter(Members(cluster, sources))
        # Documents moved out of the cluster still have its components, and those moved in need a part.
        views = models.documents_of(connection, model), AssignedDocuments(connection, model.corpus_key, model.fit_key)
        stored = list(views[1].assignments())
        by_position = {row.position: row for view in views for row in view.all_inputs(members, with_vectors)}
        rows = [by_position[position] for position in sorted(by_position)]

    training = _train_parts(model, job.request["k"], rows, progress)

    progress("save", 0.95)
    with database.snapshot() as connection:
        jobs.held(connection, claim)
        # A fit that is no longer current may be deleted already.
        if _model_to_split(connection, job)[0].fit_key != model.fit_key:
            return False
        fit = _with_parts(
            connection, model, stored, Split(list(sources), len(layer.parts), training.fit), training, rows
        )
    fit_key = fits.write(database, claim, fit)
    with database.write() as connection:
        corpora.lock_for(connection, claim)
        parent, layer = _model_to_split(connection, job)
        if (parent.fit_key, layer.components_of(cluster)) != (model.fit_key, sources):
            return False
        part_of = {row.position: max(part, 0) for row, part in zip(rows, training.assignments.component, strict=True)}
        names = [part.name for part in training.components]
        layer = layer.split(cluster, names, models.unused_cluster_id(connection, job.corpus_key), part_of)
        labelled = AssignedDocuments(connection, job.corpus_key, fit_key).labelled()
        edit = {"action": "split", "clusters": [part.cluster for part in layer.parts[-len(names) :]]}
        metrics = after_regrouping(parent.metrics, layer, labelled)
        made = models.create(
            connection, job.corpus_key, NewModel(fit_key, metrics, layer.parts, layer.moves, parent.key, edit)
        )
        jobs.succeed(connection, claim, made.id, model.options, training.warnings)
        models.make_current(connection, job.corpus_key, made.key)
        forget_what_left(connection, job.corpus_key, fit_key, rows)
    return True


def _model_to_split(connection: Connection, job: Row) -> tuple[Row, Layer]:
    corpus, model = corpora.ready(connection, job.corpus_key), models.current(connection, job.corpus_key)
    if corpus is None or model is None or corpus.model_turn > job.turn:
        raise ModelError(
            "model_not_current", "Another model was made current in the meantime. Ask for the split again."
        )
    layer = Layer.of(*models.layer(connection, model.key))
    if job.request["cluster"] not in layer.clusters:
        raise ModelError("cluster_not_found", "The current model no longer has the cluster. Choose another.")
    return model, layer


def _train_parts(model: Row, k: int | str, rows: list[Row], progress: Progress) -> Training:
    shared = {name: model.options[name] for name in ("seed", "language", "stop_words", "encoder")}
    options = TrainingOptions.model_validate(shared | {"k": k, "algorithm": "mixture"})
    training = train(texts_of(rows), options, vectors_of(rows), progress)
    if len(training.components) < 2:
        raise ModelError("cannot_split", "The cluster's documents cannot be told apart. Move some by hand instead.")
    return training


def _with_parts(
    connection: Connection, model: Row, stored: Sequence[Row], split: Split, training: Training, rows: list[Row]
) -> NewFit:
    """The model's fit and its `stored` assignments, with the split applied."""
    row_of = {(row.position, row.revision): number for number, row in enumerate(rows)}
    # A member that was replaced or deleted between the two reads is left for the next assignment job.
    stored = [each for each in stored if each.component not in split.sources or each[-2:] in row_of]
    positions, revisions = np.array([each[-2:] for each in stored], np.int32).T
    embeddings = fits.embeddings(connection, model.fit_key, model.dimensions, positions, revisions)
    assignments = Assignments.from_rows(stored, embeddings)
    members = split.members(assignments)
    parts = training.assignments[np.array([row_of[stored[member][-2:]] for member in members], int)]
    fit = load_fit(fits.saved_form(connection, model.fit_key))
    components = [
        NewComponent(0, [], []) if old.number in split.sources else NewComponent(old.size, old.words, old.examples)
        for old in fits.components(connection, model.fit_key)
    ]
    return NewFit(
        options=model.options,
        report=model.report,
        dimension_topics=fits.dimension_topics(connection, model.fit_key),
        saved=save_fit(replace(fit, splits=[*fit.splits, split])),
        components=components + new_components(training, rows),
        assigned=new_assignments(split.apply(assignments, members, parts), stored),
        corpus_version=model.trained_version,
        trained_until=model.trained_until,
    )
