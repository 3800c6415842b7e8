"""Between the store's rows and what `models` takes and gives."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
from sqlalchemy import Connection

from models.algorithms.task import Progress
from models.arrays import Integers
from models.fitted.assignments import Assignments
from models.text.cleaner import distinct_words
from models.training import TRAINED, Training
from store import wording
from store.documents import AssignedDocuments
from store.records import Assignment, NewAssignments, NewComponent
from worker.sample import Sample

_ROWS_AT_ONCE = 20_000


def new_assignments(assignments: Assignments, versions: Integers) -> NewAssignments:
    """`versions` (documents, 2) are positions and revisions."""
    rows = map(Assignment._make, assignments.rows())
    return NewAssignments(list(map(tuple, versions.tolist())), rows, assignments.embeddings)


def assignment_batches(
    parts: Iterable[Assignments], versions: Integers, progress: Progress
) -> Iterator[NewAssignments]:
    done = 0
    for part in parts:
        for start in range(0, len(part.fits), _ROWS_AT_ONCE):
            progress("save", TRAINED + (1 - TRAINED) * done / len(versions))
            batch = part[start : start + _ROWS_AT_ONCE]
            yield new_assignments(batch, versions[done : done + len(batch.fits)])
            done += len(batch.fits)


def new_components(training: Training, sample: Sample) -> list[NewComponent]:
    sizes = np.bincount(training.clusters[training.clusters >= 0]).tolist()
    return [
        NewComponent(size, described.words, [sample.documents.ids[row] for row in described.examples])
        for described, size in zip(training.components, sizes, strict=True)
    ]


def forget_what_left(connection: Connection, corpus_key: int, fit_key: int, sample: Sample) -> None:
    """For a fit that took its words from the sample, some of which may have been deleted or replaced since."""
    placed = AssignedDocuments(connection, corpus_key, fit_key).placements()
    positions, revisions = sample.documents.versions.T
    if left := list(compress(sample.documents.texts, placed.at(positions, placed.revisions) != revisions)):
        wording.forget(connection, corpus_key, distinct_words(left), distinct_words)
