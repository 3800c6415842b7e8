"""How one model's clusters continue in another's, judged by the documents that they share."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import compress

import numpy as np

from models.arrays import Floats, Integers, Mask
from models.fitted.layer import Layer, with_distinct_names
from models.information import information_distance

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
    earlier: Layer, before: Integers, after: Integers, is_added: Mask, fresh: Layer, new_names: Set[str], unused_id: int
) -> Layer:
    """The layer for a new fit, whose `fresh` parts take the ids, names and merges of the clusters they continue.

    `before` and `after` are each document's component in the two fits. `new_names` are the categories that the earlier
    model did not have. A move stays if its cluster does.
    """
    shared = overlap(before, after, (len(earlier.parts), len(fresh.parts)), np.where(is_added, _ADDED_WEIGHT, 1))
    clusters = list(earlier.clusters.values())
    belongs = np.array([[part.cluster == each.cluster for part in earlier.parts] for each in clusters])
    is_merged = (belongs.sum(axis=1) > 1) @ belongs
    # A merged cluster may come back whole, or as the components that it was made of.
    parts = {new: earlier.parts[old] for old, new in _continuations(shared) if is_merged[old]}
    parts |= {new: clusters[old] for old, new in _continuations(belongs @ shared)}
    for new, own in enumerate(fresh.parts):
        if own.is_renamed and own.name in new_names and new in parts:
            # A new category is a cluster of its own, under its own name.
            continued = parts.pop(new)
            parts |= {} if continued in parts.values() else {new: own._replace(cluster=continued.cluster)}
    others = [new for new in range(len(fresh.parts)) if new not in parts]
    parts |= {new: fresh.parts[new]._replace(cluster=cluster) for cluster, new in enumerate(others, unused_id)}
    # Where names clash, a category has first choice and then a cluster that had the name before.
    order = sorted(
        parts, key=lambda new: not (fresh.parts[new].is_renamed and parts[new].name == fresh.parts[new].name)
    )
    distinct = dict.fromkeys(parts[new] for new in order)
    named = {part.cluster: part for part in with_distinct_names(distinct, ())}
    moves = {position: parts[new].cluster for position, new in fresh.moves.items()}
    moves |= {position: cluster for position, cluster in earlier.moves.items() if cluster in named}
    return Layer([named[parts[new].cluster] for new in range(len(fresh.parts))], moves)


def losses(earlier: Layer, later: Layer) -> list[str]:
    """Warnings of a user's work that did not carry over."""
    names = [part.name for part in earlier.clusters.values() if part.is_renamed and part.cluster not in later.clusters]
    moves = len(earlier.moves.keys() - later.moves.keys())
    return [
        *[f"No cluster continues {', '.join(map(repr, names))}. GET /diff shows where the documents went."]
        * bool(names),
        *[f"{moves} documents are no longer moved, because their clusters are gone."] * bool(moves),
    ]


def _continuations(shared: Floats) -> list[tuple[int, int]]:
    """Pairs of an earlier group and the later one that continues it."""
    from scipy.optimize import linear_sum_assignment

    of_old, of_new = _shares(shared)
    continues = (np.maximum(of_old, of_new) >= _MOST) & (np.minimum(of_old, of_new) >= _NOTABLE)
    pairs = np.transpose(linear_sum_assignment(shared * continues, maximize=True)).tolist()
    return [(old, new) for old, new in pairs if continues[old, new]]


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
