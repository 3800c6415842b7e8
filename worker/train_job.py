"""A training job: read the corpus, train, write the fit, publish."""

import importlib.metadata
import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from sqlalchemy import Connection

from models.algorithms.task import Progress
from models.arrays import Integers, Mask
from models.checkpoints import Shelf, kept_on
from models.guidance import Hints
from models.layer import Layer, Part
from models.metrics import agreement
from models.options import TrainingOptions
from models.saved import save_fit
from models.training import train
from store import checkpoints, corpora, documents, fits, jobs, models
from store.database import OUTAGES, Database, Row
from store.records import Claim, NewFit
from worker.publishing import is_to_activate, publish
from worker.rows import new_assignments, new_components, texts_of, vectors_of

_logger = logging.getLogger(__name__)


def run(database: Database, claim: Claim, progress: Progress, checkpoint_seconds: float) -> None:
    with database.read() as connection:
        job = jobs.held(connection, claim)
        options = TrainingOptions.model_validate(job.options)
        # Read before the documents, so that a change in between counts as unseen.
        version = corpora.version(connection, job.corpus_key)
        rows = list(documents.for_training(connection, job.corpus_key, options.encoder == "provided"))
        earlier = _model_to_continue(connection, job, options)
        category_rows, warnings = _category_rows(options, rows)
        groups, is_added = _earlier_groups(connection, earlier, options, rows) if earlier else (None, None)

    # A checkpoint holds only for the very same training.
    inputs = importlib.metadata.version("shoal"), version, earlier and (earlier.id, earlier.fit_version)
    with kept_on(_shelf(database, claim, repr(inputs), checkpoint_seconds)):
        training = train(texts_of(rows), options, vectors_of(rows), progress, Hints(groups, is_added, category_rows))

    progress("save", 0.95)
    fit = NewFit(
        options=training.options.model_dump(),
        report={
            "encoder_revision": training.fit.featurizer.encoder_revision,
            "vocabulary_size": len(training.fit.featurizer.vocabulary),
            "k_scores": [{"k": k, "score": score} for k, score in sorted(training.k_scores.items())],
            "history": training.trained.history,
            "continued_from": earlier and earlier.id,
        },
        dimension_topics=training.dimensions,
        saved=save_fit(training.fit),
        components=new_components(training, rows),
        assigned=new_assignments(training.assignments, rows),
        corpus_version=version,
        trained_until=rows[-1].position + 1,
    )
    metrics = training.metrics | agreement([row.label for row in rows], training.assignments.component)
    parts = [Part(number, each.name, each.category is not None) for number, each in enumerate(training.components)]
    fit_key = fits.write(database, claim, fit)
    with database.write() as connection:
        publish(connection, claim, fit_key, parts, metrics, fit.options, [*warnings, *training.warnings])


def _shelf(database: Database, claim: Claim, prefix: str, seconds: float) -> Shelf:
    def save(name: str, content: bytes) -> None:
        # Training can go on without it.
        with suppress(*OUTAGES), database.write() as connection:
            checkpoints.save(connection, claim, prefix + name, content)

    def load(name: str) -> bytes:
        if claim.attempt == 1:
            return b""
        with database.read() as connection:
            content = checkpoints.load(connection, claim, prefix + name)
        if content:
            _logger.info("The attempt goes on from a checkpoint.", extra=claim.for_logs)
        return content

    return Shelf(save, load, seconds)


def _model_to_continue(connection: Connection, job: Row, options: TrainingOptions) -> Row | None:
    """Whoever trains an unchanged model again, or with other features, wants a second opinion and not the same one."""
    start, model = job.request.get("start", "auto"), models.current(connection, job.corpus_key)
    if model is None or start == "fresh" or not options.typed_params.takes_guidance:
        return None
    has_changed = model.corpus_version != model.trained_version or model.edit is not None
    is_alike = all(job.options[name] == model.options[name] for name in ("algorithm", "stop_words")) and all(
        job.options[name] in ("auto", model.options[name]) for name in ("encoder", "language")
    )
    return model if start == "current" or (has_changed and is_alike and is_to_activate(job, model)) else None


def _earlier_groups(
    connection: Connection, model: Row, options: TrainingOptions, rows: Sequence[Row]
) -> tuple[Integers, Mask]:
    """Each row's group in the model, and whether it was added after that was trained."""
    layer, placed = Layer.of(*models.layer(connection, model.key)), models.documents_of(connection, model).placements()
    groups: Integers = placed.components
    # Merged components stay apart where k leaves room for them, and are merged again when the model is published.
    if options.k != "auto" and options.k < len(np.unique(groups[groups >= 0])):
        groups = layer.clusters_of(placed.positions, groups)
    positions = np.array([row.position for row in rows], np.int32)
    return placed.at(positions, groups), positions >= model.trained_until


def _category_rows(options: TrainingOptions, rows: Sequence[Row]) -> tuple[list[list[int]], list[str]]:
    """The rows of each category's example documents, and a warning for each category that names missing ones."""
    wanted = {name for category in options.categories for name in category.document_ids}
    row_of = {row.id: number for number, row in enumerate(rows) if row.id in wanted} if wanted else {}
    warnings = [
        f"The category {category.name!r} names the document {missing[0]!r}, which is not in the corpus."
        for category in options.categories
        if (missing := [name for name in category.document_ids if name not in row_of])
    ]
    return [[row_of[name] for name in each.document_ids if name in row_of] for each in options.categories], warnings
