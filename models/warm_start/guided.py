"""The search under guidance: from earlier clusters, or with the user's categories set into freely found ones."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from models.analyses.novelty import new_subjects
from models.arrays import Floats, Integers, Mask, Sparse, membership
from models.guidance import Earlier, Guide
from models.warm_start.assignment import heirs
from models.warm_start.claiming import claim
from models.warm_start.continuing import HOLD, one_hot, resize, settle, without_remnants
from models.warm_start.pointing import Pointers, likeliest_rows
from models.warm_start.sweeps import Clustering, Evidence

_LEAST_KNOWN_SHARE = 0.1
"""Clusters that were found on less of the corpus than this say too little of it."""
_MOST_COMPARED = 5000
_SMALLEST_NEW_SHARE = 0.02
"""Of the mean cluster. A smaller burst is no subject at the scale that the model works at."""
_SAMPLED_PER_SUBJECT = 50
_TAKEN_OVER = 0.7


@dataclass(frozen=True)
class Start:
    labels: Integers
    """(n,) each document's first cluster, or -1."""
    is_held: Mask
    """(n,) false where that is only a prediction."""
    category_labels: dict[int, int] = field(default_factory=dict)
    """For the categories that have a cluster already."""

    def __getitem__(self, rows: Integers) -> Self:
        return replace(self, labels=self.labels[rows], is_held=self.is_held[rows])


def start_from(earlier: Earlier | None, weights: Sparse, rng: np.random.Generator) -> Start | None:
    """The earlier groups, and one more for each new subject among the added documents."""
    if earlier is None or np.mean((earlier.groups >= 0) & ~earlier.is_added) < _LEAST_KNOWN_SHARE:
        return None
    groups = np.unique(earlier.groups[earlier.groups >= 0])
    labels = np.where(earlier.groups < 0, -1, np.searchsorted(groups, earlier.groups))
    of_category = {
        number: int(np.searchsorted(groups, group))
        for number, group in enumerate(earlier.category_groups)
        if group in groups
    }
    is_held = ~earlier.is_added
    order = rng.permutation(len(labels))
    added, known = (order[is_held[order] == flag][:_MOST_COMPARED] for flag in (False, True))
    rows = np.concatenate([added, known])
    smallest = _SMALLEST_NEW_SHARE * len(labels) / (labels.max() + 1) * len(added) / max(earlier.is_added.sum(), 1)
    for subject in new_subjects(weights[rows], earlier.is_added[rows]):
        if len(subject) >= smallest:
            labels[rows[subject]], is_held[rows[subject]] = labels.max() + 1, True
    return Start(labels, is_held, of_category)


def rows_to_sample(weights: Sparse, vectors: Floats | None, guide: Guide, start: Start | None) -> Integers:
    """A few documents of every cluster and category, since a random sample would miss the small ones."""
    rows = [likeliest_rows(weights, vectors, cues, _SAMPLED_PER_SUBJECT) for cues in guide.categories]
    if start is not None:
        for label in range(start.labels.max() + 1):
            members = np.flatnonzero(start.labels == label)
            rows.append(members[:: 1 + len(members) // _SAMPLED_PER_SUBJECT])
    return np.concatenate([np.empty(0, np.int64), *rows])


def follow(
    evidence: Evidence, start: Start, categories: list[Pointers], k: int | None, rng: np.random.Generator
) -> tuple[Clustering, list[int]]:
    """The clustering, and the categories that its first clusters stand for. With k None the start decides k."""
    labels = start.labels if k else without_remnants(evidence, start.labels)
    claimed, holds = np.full(len(labels), -1), HOLD * start.is_held
    for number, label in start.category_labels.items():
        claimed[labels == label] = number
    if len(unplaced := np.setdiff1d(np.arange(len(categories)), claimed)):
        found = claim(evidence, labels, [categories[number] for number in unplaced], rng)
        claimed[found >= 0], holds[found >= 0] = unplaced[found[found >= 0]], HOLD
    matched = np.unique(claimed[claimed >= 0])[:k]
    is_claimed = np.isin(claimed, matched)
    taken = np.bincount(labels + 1, is_claimed) / np.maximum(np.bincount(labels + 1), 1)
    labels = np.where(is_claimed | (taken[labels + 1] > _TAKEN_OVER), -1, labels)

    rest = np.flatnonzero(~is_claimed)
    free = _free_clusters(evidence[rest], labels[rest], holds[rest], k and k - len(matched), rng)
    responsibilities = np.zeros((len(labels), len(matched) + free.shape[1]), np.float32)
    responsibilities[:, : len(matched)] = claimed[:, None] == matched
    responsibilities[rest, len(matched) :] = free
    return settle(evidence, responsibilities, holds, len(matched)), matched.tolist()


def extend(evidence: Evidence, predicted: Floats, start: Start | None, categories: int) -> Clustering:
    """Settles all documents, from what the sample's clusters predict of them. The first clusters are categories."""
    labels = predicted.argmax(axis=1)
    if start is not None:
        overlap = membership(start.labels + 1) @ predicted
        holds_group = 2 * overlap > overlap.sum(axis=1, keepdims=True)
        among_heirs = (predicted + 1e-9) * heirs(overlap)[start.labels + 1]
        in_new_category = (labels < categories) & ~holds_group.any(axis=0)[labels]
        stays = start.is_held & ~in_new_category & among_heirs.any(axis=1)
        labels = np.where(stays, among_heirs.argmax(axis=1), labels)
    holds = np.full(len(labels), HOLD) if start is None else HOLD * (start.is_held | (labels < categories))
    return settle(evidence, np.eye(predicted.shape[1], dtype=np.float32)[labels], holds, categories)


def _free_clusters(
    evidence: Evidence, labels: Integers, holds: Floats, k: int | None, rng: np.random.Generator
) -> Floats:
    """Responsibilities (n, k) of the documents that no category claims."""
    if k == 0 or not len(labels):
        return np.zeros((len(labels), 0), np.float32)
    first = one_hot(labels)
    if k is None or k == first.shape[1]:
        return first
    first = first if first.size else np.ones((len(first), 1), np.float32)
    return resize(evidence, settle(evidence, first, holds), holds, k, rng).responsibilities
