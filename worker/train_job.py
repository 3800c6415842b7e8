"""A training job: read the corpus, train, write the fit, publish."""

import importlib.metadata
import logging
from contextlib import suppress
from itertools import chain

from models.algorithms.task import Progress
from models.checkpoints import Shelf, kept_on
from models.fitted.layer import Layer, Part
from models.fitted.saved import save_fit
from models.guidance import Hints
from models.metrics import agreement
from models.options import TrainingOptions
from store import checkpoints, corpora, documents, fits, jobs
from store.database import OUTAGES, Database
from store.records import Claim, NewFit
from worker.hints import EarlierGroups, category_rows, model_to_continue, telling_positions
from worker.publishing import publish
from worker.rows import assignment_batches, forget_what_left, new_components
from worker.sample import Sample

_logger = logging.getLogger(__name__)


def run(database: Database, claim: Claim, progress: Progress, checkpoint_seconds: float) -> None:
    with database.snapshot() as connection:
        job = jobs.held(connection, claim)
        options = TrainingOptions.model_validate(job.options)
        version = corpora.version(connection, job.corpus_key)
        earlier = model_to_continue(connection, job, options)
        groups = EarlierGroups(connection, earlier, options) if earlier else None
        wanted = telling_positions(connection, job.corpus_key, options, groups)
        rows = documents.for_training(connection, job.corpus_key, options.encoder == "provided")
        sample = Sample(rows, options.k, wanted)
    examples, warnings = category_rows(options, sample.documents.ids)
    positions = sample.versions[:, 0]
    hints = groups.hints(positions, examples) if groups else Hints(category_rows=examples)

    # A checkpoint holds only for the very same training.
    inputs = importlib.metadata.version("shoal"), version, earlier and (earlier.id, earlier.fit_version)
    with kept_on(_shelf(database, claim, repr(inputs), checkpoint_seconds)):
        training = sample.train(options, progress, hints)

    parts = chain([training.assignments], training.unsampled_assignments)
    component_of = {each.category: number for number, each in enumerate(training.components) if each.category}
    fit = NewFit(
        options=training.options.model_dump(),
        report={
            "encoder_revision": training.fit.featurizer.encoder_revision,
            "vocabulary_size": len(training.fit.featurizer.vocabulary),
            "k_scores": [{"k": k, "score": score} for k, score in sorted(training.k_scores.items())],
            "history": training.trained.history,
            "continued_from": earlier and earlier.id,
            "category_components": component_of,
        },
        dimension_topics=training.dimensions,
        saved=save_fit(training.fit),
        components=new_components(training, sample),
        dimensions=training.assignments.embeddings.shape[1],
        assigned=assignment_batches(parts, sample.versions, progress),
        corpus_version=version,
        trained_until=int(positions.max()) + 1,
    )
    metrics = training.metrics | agreement(sample.labels, training.clusters)
    named = [Part(number, each.name, each.category is not None) for number, each in enumerate(training.components)]
    # The user has said where these belong, whatever the classifier makes of them.
    moves = {
        int(positions[row]): component_of[category.name]
        for category, own in zip(options.categories, examples, strict=True)
        for row in own
        if component_of.get(category.name) not in (None, training.clusters[row])
    }
    fit_key = fits.write(database, claim, fit)
    with database.write() as connection:
        publish(connection, claim, fit_key, Layer(named, moves), metrics, fit.options, [*warnings, *training.warnings])
        if corpora.version(connection, job.corpus_key) != version:
            forget_what_left(connection, job.corpus_key, fit_key, sample)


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
