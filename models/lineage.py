"""How one model's clusters continue in another's, judged by the documents that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from models.arrays import Floats, Integers, Mask
from models.information import information_distance
from models.layer import Layer, Part, with_distinct_names

# A group continues another if their shared documents are most of one, and no small part of the other.
_MOST, _NOTABLE = 0.5, 0.2
# An earlier model only guessed at documents that were added later, which may be of a subject that it did not know.
_ADDED_WEIGHT = 0.02


def overlap(before: Integers, after: Integers, shape: tuple[int, int], weights: Floats | None = None) -> Floats:
    """How many documents each pair of groups shares. -1 is no group."""
    both = (before >= 0) & (after >= 0)
    cells = before[both].astype(np.int64) * shape[1] + after[both]
    return np.bincount(cells, None if weights is None else weights[both], shape[0] * shape[1]).reshape(shape) * 1.0


def carried_over(
    earlier: Layer, before: Integers, after: Integers, is_added: Mask, fresh: Layer, unused_id: int
) -> Layer:
    """The layer for a new fit, whose `fresh` parts take the ids, names and merges of the components they continue.

    `before` and `after` are each document's component in the two fits. A move stays if its cluster does.
    """
    from scipy.optimize import linear_sum_assignment

    shared = overlap(before, after, (len(earlier.parts), len(fresh.parts)), np.where(is_added, _ADDED_WEIGHT, 1))
    of_old, of_new = _shares(shared)
    continues = (np.maximum(of_old, of_new) >= _MOST) & (np.minimum(of_old, of_new) >= _NOTABLE)
    parts: dict[int, Part] = {}
    for old, new in zip(*linear_sum_assignment(shared * continues, maximize=True), strict=True):
        part, own = earlier.parts[old], fresh.parts[new]
        # A category is a cluster of its own, under its own name, whatever its documents were merged with.
        is_new_category = own.is_renamed and not part.is_renamed
        if continues[old, new] and not (is_new_category and len(earlier.components_of(part.cluster)) > 1):
            parts[int(new)] = own._replace(cluster=part.cluster) if is_new_category else part
    others, ids = [new for new in range(len(fresh.parts)) if new not in parts], count(unused_id)
    renumbered = (fresh.parts[new]._replace(cluster=next(ids)) for new in others)
    parts |= zip(others, with_distinct_names(renumbered, (part.name for part in parts.values())), strict=True)
    kept = {part.cluster for part in parts.values()}
    moves = {position: cluster for position, cluster in earlier.moves.items() if cluster in kept}
    moves |= {position: parts[new].cluster for position, new in fresh.moves.items() if position not in moves}
    return Layer([parts[new] for new in range(len(fresh.parts))], moves)


@dataclass(frozen=True)
class Difference:
    """Each list holds cluster ids. Only documents that have a cluster in both models count."""

    kept: list[int]
    appeared: list[int]
    vanished: list[int]
    split: dict[int, list[int]]
    """Earlier clusters, each with the later ones that came mostly from it."""
    merged: dict[int, list[int]]
    """Later clusters, each with the earlier ones that went mostly into it."""
    flows: list[tuple[int, int, int]]
    """An earlier cluster, a later one, and the documents that they share."""
    same_cluster_share: float
    information_distance: float


def difference(old: Sequence[int], new: Sequence[int], before: Integers, after: Integers) -> Difference:
    """`old` and `new` are the two models' ids, ascending; `before` and `after` each document's, or -1."""
    rows, columns = (np.where(ids < 0, -1, np.searchsorted(each, ids)) for each, ids in ((old, before), (new, after)))
    shared = overlap(rows, columns, (len(old), len(new)))
    of_old, of_new = _shares(shared)
    # A cluster of mostly new documents did not split from the one that an earlier model guessed for a few of them.
    from_it = (shared > _MOST * np.bincount(columns[columns >= 0], minlength=len(new))) & (of_old >= _NOTABLE / 2)
    into_it = (of_old > _MOST) & (of_new >= _NOTABLE / 2)
    return Difference(
        kept=sorted(set(old) & set(new)),
        appeared=sorted(set(new) - set(old)),
        vanished=sorted(set(old) - set(new)),
        split=_several(old, new, from_it),
        merged=_several(new, old, into_it.T),
        flows=[(old[row], new[column], int(shared[row, column])) for row, column in np.argwhere(shared).tolist()],
        same_cluster_share=float(np.count_nonzero((before == after) & (before >= 0)) / max(shared.sum(), 1)),
        information_distance=information_distance(shared),
    )


def _shares(shared: Floats) -> tuple[Floats, Floats]:
    """Each overlap as a share of its earlier group, and of its later one."""
    return shared / np.maximum(shared.sum(axis=1, keepdims=True), 1e-9), shared / np.maximum(shared.sum(axis=0), 1e-9)


def _several(own: Sequence[int], others: Sequence[int], linked: Mask) -> dict[int, list[int]]:
    lists = {cluster: list(compress(others, row)) for cluster, row in zip(own, linked, strict=True)}
    return {cluster: found for cluster, found in lists.items() if len(found) > 1}
