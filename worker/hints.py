"""What a training job knows beside the texts: the clusters to continue from, and the categories' documents."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from models.arrays import Integers
from models.fitted.layer import Layer
from models.guidance import Hints
from models.options import TrainingOptions
from models.sampling import turns
from store import documents, models
from store.database import Row
from worker.publishing import is_to_activate

_SAMPLED_PER_GROUP = 20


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


class EarlierGroups:
    """How the model to continue from groups the corpus."""

    def __init__(self, connection: Connection, model: Row, options: TrainingOptions) -> None:
        layer = Layer.of(*models.layer(connection, model.key))
        placed = self._placed = models.documents_of(connection, model).placements()
        # Merged components stay apart where k leaves room for them, and are merged again when the model is published.
        is_by_cluster = options.k != "auto" and options.k < len(np.unique(placed.components[placed.components >= 0]))
        self._groups = layer.clusters_of(placed.positions, placed.components) if is_by_cluster else placed.components
        group_of = {
            name: layer.parts[component].cluster if is_by_cluster else component
            for name, component in model.report.get("category_components", {}).items()
        }
        unchanged = model.options.get("categories", [])
        self._category_groups = [
            group_of.get(each.name, -1) if each.model_dump() in unchanged else -1 for each in options.categories
        ]
        self._trained_until = model.trained_until

    def hints(self, positions: Integers, examples: list[list[int]]) -> Hints:
        earlier = self._placed.at(positions, self._groups)
        return Hints(earlier, positions >= self._trained_until, examples, self._category_groups)

    def few_of_each(self) -> Integers:
        """Positions."""
        return self._placed.positions[turns(self._groups) < _SAMPLED_PER_GROUP]


def telling_positions(
    connection: Connection, corpus_key: int, options: TrainingOptions, groups: EarlierGroups | None
) -> list[int]:
    """What a random sample might miss: the categories' documents, and the small clusters."""
    ids = [name for category in options.categories for name in category.document_ids]
    named = documents.with_ids(connection, corpus_key, ids).values() if ids else ()
    return [*(row.position for row in named), *(groups.few_of_each().tolist() if groups else ())]


def category_rows(options: TrainingOptions, ids: Sequence[str]) -> tuple[list[list[int]], list[str]]:
    """The rows of each category's example documents, and a warning for each category that names missing ones."""
    wanted = {name for category in options.categories for name in category.document_ids}
    row_of = {name: row for row, name in enumerate(ids) if name in wanted} if wanted else {}
    warnings = [
        f"The category {category.name!r} names the document {missing[0]!r}, which is not in the corpus."
        for category in options.categories
        if (missing := [name for name in category.document_ids if name not in row_of])
    ]
    return [[row_of[name] for name in each.document_ids if name in row_of] for each in options.categories], warnings
