"""Between the store's rows and what `models` takes and gives."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from models.arrays import Floats
from models.assignments import Assignments
from models.text.cleaner import distinct_words
from models.training import Training
from store import wording
from store.database import Row
from store.documents import AssignedDocuments
from store.records import Assignment, NewAssignments, NewComponent


def texts_of(rows: Sequence[Row]) -> list[str]:
    return [row.text or "" for row in rows]


def vectors_of(rows: Sequence[Row]) -> Floats | None:
    """None if the rows were read without them."""
    has_vectors = rows and "embedding" in rows[0]._fields
    return np.array([np.frombuffer(row.embedding, "<f4") for row in rows]) if has_vectors else None


def new_assignments(assignments: Assignments, rows: Sequence[Row]) -> NewAssignments:
    versions = [(row.position, row.revision) for row in rows]
    return NewAssignments(versions, map(Assignment._make, assignments.rows()), assignments.embeddings)


def new_components(training: Training, rows: Sequence[Row]) -> list[NewComponent]:
    component = training.assignments.component
    return [
        NewComponent(size, described.words, [rows[row].id for row in described.examples])
        for described, size in zip(training.components, np.bincount(component[component >= 0]).tolist(), strict=True)
    ]


def forget_what_left(connection: Connection, corpus_key: int, fit_key: int, rows: Sequence[Row]) -> None:
    """For a fit that was trained on `rows`, some of which may have been deleted or replaced since."""
    placed = AssignedDocuments(connection, corpus_key, fit_key).placements()
    revisions = placed.at(np.array([row.position for row in rows], np.int32), placed.revisions).tolist()
    if left := [row for row, revision in zip(rows, revisions, strict=True) if row.revision != revision]:
        wording.forget(connection, corpus_key, distinct_words(texts_of(left)), distinct_words)
