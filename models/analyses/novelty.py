"""Finds subjects among added documents that the known ones lack. It needs only NumPy and SciPy.

This is a two-sample scan. A region is the documents nearest to a centre, added and known alike. It is new if so few of
them are known that neither chance nor a surge of an old subject explains it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit, xlogy

from models.arrays import Floats, Integers, Mask, Sparse

_SEEDS = 32
_ITERATIONS = 4
_MOST_SCANS = 6
_FEWEST = 8
# An old subject may be half as common again among the added documents, or have a third of its documents there.
_SURGE, _LEAST_OLD_SHARE = 1.5, 1 / 3
_NEW_ODDS = 20
"""How much higher the odds of being added are in a new subject than in such an old one."""
_LEAST_NEW_SHARE = 0.85
_LEAST_EVIDENCE = 11
_LEAST_RING = 50
_SAME_SUBJECT_QUANTILE = 0.85
_HALVING_ITERATIONS = 12


def new_subjects(weights: Sparse, is_added: Mask, is_suspect: Mask | None = None) -> list[Integers]:
    """Disjoint groups of added rows of the TF-IDF weights (n, V): the largest first, each led by its most typical row.

    `is_suspect` marks added documents that are likelier than the others to be new.
    """
    is_suspect = is_added if is_suspect is None else is_suspect
    rows = np.flatnonzero(np.diff(weights.indptr))
    known = weights[rows[~is_added[rows]]]
    regions: list[Integers] = []
    for _ in range(_MOST_SCANS):
        if not _FEWEST <= np.count_nonzero(is_added[rows]) < len(rows):
            break
        found = [rows[region] for region in _scan(weights[rows], is_added[rows], is_suspect[rows])]
        if not found:
            break
        regions += found
        rows = np.setdiff1d(rows, np.concatenate(found))
    parts = [part for region in regions for part in _parts(weights, region, known)]
    groups = sorted(_joined(weights, parts, known), key=len, reverse=True)
    return [group[np.argsort(-(weights[group] @ weights[group].sum(axis=0)), kind="stable")] for group in groups]


def _scan(weights: Sparse, is_added: Mask, is_suspect: Mask) -> Iterator[Integers]:
    """The added rows of each new region that overlaps no better one."""
    old_share = max(float(expit(logit(is_added.mean()) + np.log(_SURGE))), _LEAST_OLD_SHARE)
    members = np.array([is_added, is_suspect, *_seeds(weights, is_added)], np.float32)
    for _ in range(_ITERATIONS):
        closeness = _closeness(weights, members)
        orders = np.argsort(-closeness, axis=1)
        sizes = _best_sizes(is_added[orders], np.count_nonzero(closeness > 0, axis=1), old_share)
        np.put_along_axis(members, orders, np.arange(len(is_added)) < np.maximum(sizes, _FEWEST)[:, None], axis=1)
    evidence = np.array(
        [_evidence(is_added[order], size, old_share) for order, size in zip(orders, sizes, strict=True)]
    )
    taken = np.zeros(len(is_added), bool)
    for best in np.argsort(-evidence, kind="stable")[: np.count_nonzero(evidence >= _LEAST_EVIDENCE)]:
        region = orders[best, : sizes[best]]
        if not taken[region].any():
            taken[region] = True
            yield region[is_added[region]]


def _seeds(weights: Sparse, is_added: Mask) -> list[Mask]:
    """For the words that are most surprisingly common among the added documents, those that hold them."""
    holds = (weights > 0).astype(np.float32).T.tocsr()
    surprise = _log_ratio(holds @ is_added, holds.sum(axis=1), float(is_added.mean()))
    seeds: list[Mask] = []
    covered = np.zeros(len(is_added), bool)
    for word in np.argsort(-surprise, kind="stable")[: 20 * _SEEDS]:
        rows = holds.indices[holds.indptr[word] : holds.indptr[word + 1]]
        rows = rows[is_added[rows]]
        # One subject's words would otherwise take every seed. A word of a fifth of the documents marks no one subject.
        if len(seeds) < _SEEDS and len(rows) > 2 and covered[rows].mean() < 0.75:
            covered[rows] |= len(rows) < 0.2 * is_added.sum()
            seeds.append(np.bincount(rows, minlength=len(is_added)) > 0)
    return seeds


def _closeness(weights: Sparse, members: Floats) -> Floats:
    """(regions, n) a document's product with the mean of a region's other members, less that with the mean of all."""
    products = (weights @ (weights.T @ members.T)).T
    to_all = weights @ weights.sum(axis=0) / weights.shape[0]
    closeness: Floats = (products - members) / np.maximum(members.sum(axis=1, keepdims=True) - members, 1) - to_all
    return closeness


def _best_sizes(is_added: Mask, most: Integers, old_share: float) -> Integers:
    """For each row of flags, nearest first, the length of the start that looks the most like a new subject."""
    new_share = expit(logit(old_share) + np.log(_NEW_ODDS))
    added, sizes = np.cumsum(is_added, axis=1), np.arange(1, is_added.shape[1] + 1)
    gains = added * np.log(new_share / old_share) + (sizes - added) * np.log((1 - new_share) / (1 - old_share))
    gains[sizes > most[:, None]] = -np.inf
    is_pure = (added >= _LEAST_NEW_SHARE * sizes) & (sizes >= _FEWEST) & (sizes <= most[:, None])
    best: Integers = 1 + np.where(is_pure | ~is_pure.any(axis=1, keepdims=True), gains, -np.inf).argmax(axis=1)
    return best


def _evidence(is_added: Mask, size: int, old_share: float) -> float:
    """In nats, that the first `size` documents hold more added ones than an old subject would, or the next ones do."""
    added = np.count_nonzero(is_added[:size])
    if added < max(_FEWEST, _LEAST_NEW_SHARE * size):
        return 0
    ring = is_added[size : size + max(size, _LEAST_RING)]
    return float(_log_ratio(np.array(added), np.array(size), max(old_share, ring.sum() / (len(ring) + 1))))


def _log_ratio(added: Floats, total: Floats, share: float) -> Floats:
    """The log likelihood ratio of a binomial with its own share against one with `share`, where its own is larger."""
    total = np.maximum(total, 1)
    ratio = xlogy(added, added / (total * share)) + xlogy(total - added, (total - added) / (total * (1 - share)))
    return np.where(added > share * total, ratio, 0)


def _parts(weights: Sparse, region: Integers, known: Sparse) -> list[Integers]:
    """A region can hold several subjects, so it is halved along its main axis while the halves share little."""
    own = weights[region]
    along = np.random.default_rng(0).standard_normal(len(region))
    for _ in range(_HALVING_ITERATIONS):
        along = own @ (own.T @ (along - along.mean()))
        along /= max(np.abs(along).max(), 1e-9)
    first, second = region[along > along.mean()], region[along <= along.mean()]
    if min(len(first), len(second)) < _FEWEST or _kinship(weights[first], weights[second], known) > 0:
        return [region]
    return [*_parts(weights, first, known), *_parts(weights, second, known)]


def _joined(weights: Sparse, parts: list[Integers], known: Sparse) -> list[Integers]:
    """Later scans find the fringes of a large subject, which go back to it."""
    groups: list[Integers] = []
    for part in sorted(parts, key=len, reverse=True):
        kinships = [_kinship(weights[group], weights[part], known) for group in groups]
        if max(kinships, default=0) > 0:
            nearest = int(np.argmax(kinships))
            groups[nearest] = np.concatenate([groups[nearest], part])
        else:
            groups.append(part)
    return groups


def _kinship(first: Sparse, second: Sparse, known: Sparse) -> float:
    """Above 0 where each group's middling document is nearer to the other group than nearly all known documents are."""

    def rank(group: Sparse, other: Sparse) -> float:
        centre = other.sum(axis=0)
        return float(np.mean(known @ centre < np.median(group @ centre)))

    return (rank(first, second) + rank(second, first)) / 2 - _SAME_SUBJECT_QUANTILE
