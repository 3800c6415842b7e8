"""A split job: cluster one cluster's members, and make a model in which the parts take its place.

The parts have to be predicted like any cluster, so this is the one edit that makes a new fit.
"""

import heapq
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import TypeAlias

import numpy as np
from sqlalchemy import Connection

from models.algorithms.task import Progress
from models.arrays import Integers
from models.errors import ModelError
from models.fitted.assignments import Assignments
from models.fitted.fit import Split
from models.fitted.layer import Layer
from models.fitted.saved import load_fit, save_fit
from models.guidance import Hints
from models.metrics import after_regrouping
from models.options import TrainingOptions
from models.training import Training
from store import corpora, fits, jobs, models
from store.database import Database, Row
from store.documents import AssignedDocuments
from store.filters import Filter, Members
from store.records import Claim, NewComponent, NewFit, NewModel
from worker.rows import assignment_batches, forget_what_left, new_components
from worker.sample import Sample

_Stored: TypeAlias = tuple[Integers, Assignments]
"""Positions and revisions (documents, 2), and those documents' assignments."""
_POSITION = attrgetter("position")
_ROWS_AT_ONCE = 20_000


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
        stored = _stored(views[1])
        rows = heapq.merge(*(view.all_inputs(members, with_vectors) for view in views), key=_POSITION)
        sample = Sample((next(same) for _, same in groupby(rows, _POSITION)), job.request["k"])

    training = _train_parts(model, job.request["k"], sample, progress)

    with database.snapshot() as connection:
        jobs.held(connection, claim)
        # A fit that is no longer current may be deleted already.
        if _model_to_split(connection, job)[0].fit_key != model.fit_key:
            return False
        split = Split(list(sources), len(layer.parts), training.fit)
        fit = _with_parts(connection, model, stored, split, training, sample, progress)
    fit_key = fits.write(database, claim, fit)
    with database.write() as connection:
        corpora.lock_for(connection, claim)
        parent, layer = _model_to_split(connection, job)
        if (parent.fit_key, layer.components_of(cluster)) != (model.fit_key, sources):
            return False
        positions = sample.versions[:, 0]
        is_moved = np.isin(positions, list(layer.moves))
        part_of = dict(zip(positions[is_moved].tolist(), training.clusters[is_moved].clip(0).tolist(), strict=True))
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
        forget_what_left(connection, job.corpus_key, fit_key, sample)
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


def _train_parts(model: Row, k: int | str, sample: Sample, progress: Progress) -> Training:
    shared = {name: model.options[name] for name in ("seed", "language", "stop_words", "encoder")}
    options = TrainingOptions.model_validate(shared | {"k": k, "algorithm": "mixture"})
    training = sample.train(options, progress, Hints())
    if len(training.components) < 2:
        raise ModelError("cannot_split", "The cluster's documents cannot be told apart. Move some by hand instead.")
    return training


def _stored(documents: AssignedDocuments) -> _Stored:
    rows, versions, parts = documents.assignments(), [], []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        versions.append(np.array([row[-2:] for row in batch], np.int32))
        parts.append(Assignments.from_rows(batch))
    if not parts:
        raise ModelError("cannot_split", "The cluster no longer has documents.")
    return np.concatenate(versions), Assignments.joined(parts)


def _with_parts(
    connection: Connection,
    model: Row,
    stored: _Stored,
    split: Split,
    training: Training,
    sample: Sample,
    progress: Progress,
) -> NewFit:
    """The model's fit and its `stored` assignments, with the split applied. They are of the sample's moment."""
    versions, assignments = stored
    members, by_position = split.members(assignments), np.argsort(sample.versions[:, 0])
    rows = by_position[np.searchsorted(sample.versions[by_position, 0], versions[members, 0])]
    # The parts' own embeddings are not kept.
    found = chain([training.assignments], training.unsampled_assignments)
    parts = Assignments.joined([replace(part, embeddings=part.embeddings[:, :0].copy()) for part in found])
    embeddings = fits.embeddings(connection, model.fit_key, model.dimensions, *versions.T)
    assignments = replace(split.apply(assignments, members, parts[rows]), embeddings=embeddings)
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
        components=components + new_components(training, sample),
        dimensions=model.dimensions,
        assigned=assignment_batches([assignments], versions, progress),
        corpus_version=model.trained_version,
        trained_until=model.trained_until,
    )
