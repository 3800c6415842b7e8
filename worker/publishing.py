"""Makes a model of a finished fit. If it takes over, its clusters take the ids and names of those they continue."""

from typing import Any

from sqlalchemy import Connection

from models.fitted.layer import Layer
from models.fitted.lineage import carried_over, losses
from models.metrics import after_regrouping
from store import corpora, jobs, models
from store.database import Row
from store.documents import AssignedDocuments
from store.records import Claim, NewModel


def publish(
    connection: Connection,
    claim: Claim,
    fit_key: int,
    fresh: Layer,
    metrics: dict[str, float],
    options: dict[str, Any],
    warnings: list[str],
) -> None:
    """Makes the model and ends the job in one transaction, which fails whole if the claim is lost."""
    job, corpus = corpora.lock_for(connection, claim)
    current = models.current(connection, corpus.key)
    takes_over = job.turn > corpus.model_turn and is_to_activate(job, current)
    layer, parent = fresh, current if takes_over else None
    if parent:
        earlier = Layer.of(*models.layer(connection, parent.key))
        layer = _continuing(connection, parent, earlier, fit_key, fresh)
        warnings = [*warnings, *losses(earlier, layer)]
        if len(layer.clusters) < len(fresh.parts):
            documents = AssignedDocuments(connection, corpus.key, fit_key)
            metrics = after_regrouping(metrics, layer, documents.labelled())
    new = NewModel(fit_key, metrics, layer.parts, layer.moves, parent.key if parent else None)
    model = models.create(connection, corpus.key, new)
    jobs.succeed(connection, claim, model.id, options, warnings)
    if takes_over:
        corpora.take_turn(connection, corpus.key, job.turn)
        models.make_current(connection, corpus.key, model.key)


def is_to_activate(job: Row, current: Row | None) -> bool:
    if job.activate is not None:
        return bool(job.activate)
    return current is None or bool(current.algorithm == job.options["algorithm"])


def _continuing(connection: Connection, earlier: Row, its_layer: Layer, fit_key: int, fresh: Layer) -> Layer:
    before = models.documents_of(connection, earlier).placements()
    after = AssignedDocuments(connection, earlier.corpus_key, fit_key).placements()
    return carried_over(
        its_layer,
        before.components,
        after.components,
        is_added=before.positions >= earlier.trained_until,
        fresh=fresh,
        new_names={part.name for part in fresh.parts}
        - {each["name"] for each in earlier.options.get("categories", [])},
        unused_id=models.unused_cluster_id(connection, earlier.corpus_key),
    )
