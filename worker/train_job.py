"""One attempt at a training job: read the corpus, train, write the fit, publish."""

import numpy as np

from models.algorithms.task import Progress
from models.metrics import agreement
from models.options import TrainingOptions
from models.saved import save_fit
from models.training import Training, train
from store import documents, fits, jobs, models
from store.database import Database, Row
from store.records import Assignment, Claim, NewComponent, NewFit


def run(database: Database, claim: Claim, progress: Progress) -> None:
    progress("read", 0)
    with database.read() as connection:
        job = jobs.held(connection, claim)
        options = TrainingOptions.model_validate(job.options)
        with_vectors = options.encoder == "provided"
        rows = list(documents.for_training(connection, job.corpus_key, with_vectors))
    vectors = np.array([np.frombuffer(row.embedding, "<f4") for row in rows]) if with_vectors else None

    training = train([row.text or "" for row in rows], options, vectors, progress)

    progress("save", 0.95)
    metrics = training.metrics | agreement([row.label for row in rows], training.assignments.component)
    fit = _new_fit(training, rows)
    fit_key = fits.write(database, claim, fit)
    with database.write() as connection:
        models.publish(connection, claim, fit_key, fit, metrics, training.warnings)


def _new_fit(training: Training, rows: list[Row]) -> NewFit:
    component = training.assignments.component
    sizes = np.bincount(component[component >= 0]).tolist()
    return NewFit(
        options=training.options.model_dump(),
        report={
            "encoder_revision": training.fit.featurizer.encoder_revision,
            "vocabulary_size": len(training.fit.featurizer.vocabulary),
            "k_scores": [{"k": k, "score": score} for k, score in sorted(training.k_scores.items())],
            "history": training.trained.history,
        },
        dimension_topics=training.dimensions,
        saved=save_fit(training.fit),
        components=[
            NewComponent(described.name, size, described.words, [rows[row].id for row in described.examples])
            for described, size in zip(training.components, sizes, strict=True)
        ],
        versions=[(row.position, row.revision) for row in rows],
        assignments=map(Assignment._make, training.assignments.rows()),
        embeddings=training.assignments.embeddings,
    )
