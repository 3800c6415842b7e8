"""What training holds of a corpus: all of it, or a sample of bounded size, with the rest on disk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from models.algorithms.task import Progress
from models.arrays import Floats, Integers, Mask
from models.copies import is_within_damping
from models.guidance import Hints
from models.options import MOST_CLUSTERS, TrainingOptions
from models.sampling import scattered
from models.spool import Spool
from models.training import Training, train
from models.unsampled import Unsampled
from store.database import Row
from worker.inputs import Inputs

MOST_DOCUMENTS, MOST_CHARACTERS = 250_000, 200_000_000
FEWEST_DOCUMENTS = 2 * MOST_CLUSTERS
"""However long they are."""
_MOST_SCORES = 60_000_000
"""Documents times clusters."""
_BLOCKS_PER_SAMPLE = 10


class Sample:
    """`documents` are held. `versions` and `labels` are of those, and then of the unsampled."""

    def __init__(self, rows: Iterable[Row], k: int | str, wanted: Sequence[int] = ()) -> None:
        """`rows` ascend by position. Those at the `wanted` positions are the first choice."""
        versions: list[Integers] = [np.empty((0, 2), np.int32)]
        sizes: list[Integers] = [np.empty(0, int)]
        labels: list[str | None] = []
        same_label: dict[str | None, str | None] = {}

        def noted(block: list[Row], its_sizes: list[int]) -> Inputs:
            inputs = Inputs.of(block)
            versions.append(inputs.versions)
            sizes.append(np.array(its_sizes))
            labels.extend(same_label.setdefault(row.label, row.label) for row in block)
            return inputs

        self._blocks = Spool(noted(*block) for block in _in_blocks(rows))
        everything = np.concatenate(versions)
        most = min(MOST_DOCUMENTS, _MOST_SCORES // k) if isinstance(k, int) else MOST_DOCUMENTS
        self._is_held = self._choose(everything[:, 0], np.concatenate(sizes), most, wanted)
        self.documents = Inputs.joined(list(self._where(self._is_held)))
        if self._is_held.all():
            self._blocks = Spool(())
        self.versions = np.concatenate([everything[self._is_held], everything[~self._is_held]])
        self.labels = [*compress(labels, self._is_held.tolist()), *compress(labels, (~self._is_held).tolist())]

    def train(self, options: TrainingOptions, progress: Progress, hints: Hints) -> Training:
        unsampled = Unsampled(int(np.count_nonzero(~self._is_held)), self._unsampled())
        return train(self.documents.texts, options, self.documents.vectors, progress, hints, unsampled)

    def _choose(self, positions: Integers, sizes: Integers, most: int, wanted: Sequence[int]) -> Mask:
        """The sample stays nearly the same as the corpus grows, and a flood of copies crowds nothing out of it."""
        if len(positions) <= most and sizes.sum() <= MOST_CHARACTERS:
            return np.ones(len(positions), bool)
        order, is_held = np.searchsorted(positions, scattered(positions)), np.isin(positions, wanted)
        group_of = np.unique(np.concatenate(list(map(_fingerprints, self._blocks))), return_inverse=True)[1]
        order = order[np.lexsort((~is_within_damping(group_of[order]), ~is_held[order]))][:most]
        is_held[order[: max(FEWEST_DOCUMENTS, np.count_nonzero(np.cumsum(sizes[order]) <= MOST_CHARACTERS))]] = True
        return is_held

    def _unsampled(self) -> Iterator[tuple[list[str], Floats | None]]:
        return ((block.texts, block.vectors) for block in self._where(~self._is_held))

    def _where(self, is_kept: Mask) -> Iterator[Inputs]:
        start = 0
        for block in self._blocks:
            own, start = is_kept[start : start + len(block.ids)], start + len(block.ids)
            if own.any():
                yield block.where(own)


def _in_blocks(rows: Iterable[Row]) -> Iterator[tuple[list[Row], list[int]]]:
    """With each row's size in characters. A number of a vector takes the memory of about two."""
    block: list[Row] = []
    sizes: list[int] = []
    total = 0
    for row in rows:
        _, _, _, text, _, *embedding = row
        block.append(row)
        sizes.append(len(text or "") + (len(embedding[0]) // 2 if embedding else 0))
        total += sizes[-1]
        if len(block) * _BLOCKS_PER_SAMPLE >= MOST_DOCUMENTS or total * _BLOCKS_PER_SAMPLE >= MOST_CHARACTERS:
            yield block, sizes
            block, sizes, total = [], [], 0
    if block:
        yield block, sizes


def _fingerprints(block: Inputs) -> Integers:
    """Equal for documents that differ only in digits, as alerts do."""
    vectors = [b""] * len(block.ids) if block.vectors is None else map(np.ndarray.tobytes, block.vectors)
    keys = zip((text.encode().translate(None, b"0123456789") for text in block.texts), vectors, strict=True)
    return np.fromiter(map(hash, keys), np.int64)
