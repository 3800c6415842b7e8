"""What a training job knows beside the texts: the clusters to continue from, and the categories' documents."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from models.arrays import Integers
from models.guidance import Hints
from models.layer import Layer
from models.options import TrainingOptions
from store import models
from store.database import Row
from worker.publishing import is_to_activate


def model_to_continue(connection: Connection, job: Row, options: TrainingOptions) -> Row | None:
    """Whoever trains an unchanged model again, or with other features, wants a second opinion and not the same one."""
    start, model = job.request.get("start", "auto"), models.current(connection, job.corpus_key)
    if model is None or start == "fresh" or not options.typed_params.takes_guidance:
        return None
    has_changed = model.corpus_version != model.trained_version or model.edit is not None
    is_alike = all(job.options[name] == model.options[name] for name in ("algorithm", "stop_words")) and all(
        job.options[name] in ("auto", model.options[name]) for name in ("encoder", "language")
    )
    return model if start == "current" or (has_changed and is_alike and is_to_activate(job, model)) else None


def hints_from(
    connection: Connection, model: Row | None, options: TrainingOptions, rows: Sequence[Row], examples: list[list[int]]
) -> Hints:
    if model is None:
        return Hints(category_rows=examples)
    layer, placed = Layer.of(*models.layer(connection, model.key)), models.documents_of(connection, model).placements()
    # Merged components stay apart where k leaves room for them, and are merged again when the model is published.
    is_by_cluster = options.k != "auto" and options.k < len(np.unique(placed.components[placed.components >= 0]))
    groups: Integers = layer.clusters_of(placed.positions, placed.components) if is_by_cluster else placed.components
    group_of = {
        name: layer.parts[component].cluster if is_by_cluster else component
        for name, component in model.report.get("category_components", {}).items()
    }
    unchanged = model.options.get("categories", [])
    category_groups = [
        group_of.get(each.name, -1) if each.model_dump() in unchanged else -1 for each in options.categories
    ]
    positions = np.array([row.position for row in rows], np.int32)
    return Hints(placed.at(positions, groups), positions >= model.trained_until, examples, category_groups)


def category_rows(options: TrainingOptions, rows: Sequence[Row]) -> tuple[list[list[int]], list[str]]:
    """The rows of each category's example documents, and a warning for each category that names missing ones."""
    wanted = {name for category in options.categories for name in category.document_ids}
    row_of = {row.id: number for number, row in enumerate(rows) if row.id in wanted} if wanted else {}
    warnings = [
        f"The category {category.name!r} names the document {missing[0]!r}, which is not in the corpus."
        for category in options.categories
        if (missing := [name for name in category.document_ids if name not in row_of])
    ]
    return [[row_of[name] for name in each.document_ids if name in row_of] for each in options.categories], warnings
