"""Decides which documents each of the user's categories stands for.

A few words or examples say where a subject lies, and not how far it reaches. Sweeps from them would grow it to whatever
size k leaves room for. So the corpus is cut at many scales, and a category takes the clusters that best hold its votes.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

from models.arrays import Floats, Integers, Mask, unit_rows
from models.warm_start.continuing import one_hot
from models.warm_start.merging import merge
from models.warm_start.pointing import Pointers
from models.warm_start.seeding import spherical_k_means
from models.warm_start.sweeps import Evidence, refine

_FINEST_K, _MOST_SURPLUS, _FEWEST_PER_CLUSTER = 64, 200, 5
_MERGED_PER_SCALE = 0.25
_SEEDS_PER_CATEGORY = 50
_MOST_PIECES = 6
# Against the log of what a choice tells of a single vote. More votes need less of this advice.
_COST_OF_PIECES, _COST_OF_ODD_SIZE, _WORTH_OF_GIVEN = 1.5, 0.35, 0.5


def claim(evidence: Evidence, given: Integers, categories: list[Pointers], rng: np.random.Generator) -> Integers:
    """For each document its category, or -1. `given` (n,) are the clusters that there would be without categories."""
    given = np.unique(given, return_inverse=True)[1]
    scales = [given, *_scales(evidence, int(given.max()) + 1, categories, rng)]
    extents = [_extent(scales, pointers.votes) for pointers in categories]
    claims = np.array([extent & each.vouch_for(extent) for extent, each in zip(extents, categories, strict=True)])
    centres = unit_rows(np.array([pointers.votes @ evidence.points for pointers in categories], np.float32))
    # A document that several claim goes to the nearest, and an example to the category that gave it.
    is_example = np.array([pointers.is_example for pointers in categories])
    strengths = claims * (2 + centres @ evidence.points.T) + 4 * is_example
    return np.where(strengths.any(axis=0), strengths.argmax(axis=0), -1)


def _scales(evidence: Evidence, k: int, categories: list[Pointers], rng: np.random.Generator) -> Iterator[Integers]:
    """Ever coarser labels (n,). Each category starts a cluster, since k-means would overlook a small subject."""
    finest = min(max(_FINEST_K, k + min(k, _MOST_SURPLUS)), max(2, len(evidence.points) // _FEWEST_PER_CLUSTER))
    labels = spherical_k_means(evidence.points, finest, rng)
    for pointers in categories:
        seeds = np.argsort(-pointers.votes, kind="stable")[:_SEEDS_PER_CATEGORY]
        labels[seeds[pointers.votes[seeds] > 0]] = labels.max() + 1
    clustering = refine(evidence, one_hot(labels), 0, 3)
    while clustering.k > 1:
        yield clustering.responsibilities.argmax(axis=1)
        clustering = merge(evidence, clustering, math.ceil(_MERGED_PER_SCALE * clustering.k))


def _extent(scales: list[Integers], votes: Floats) -> Mask:
    """The best few clusters of one scale, by how much more of the votes than of the documents they hold.

    The first scale is the given one.
    """
    best, extent = -np.inf, np.zeros(len(votes), bool)
    if not votes.any():
        return extent
    given_k, total = scales[0].max() + 1, votes.sum()
    for labels in scales:
        held, sizes = np.bincount(labels, votes) / total, np.bincount(labels) / len(labels)
        densest = np.argsort(-held / (sizes + 1e-3), kind="stable")[:_MOST_PIECES]
        held, sizes = (shares[densest].cumsum().clip(1e-6, 1 - 1e-6) for shares in (held, sizes))
        told = (rel_entr(held, sizes) + rel_entr(1 - held, 1 - sizes)) * (held > sizes)
        advice = -_COST_OF_PIECES * np.log(1 + np.arange(len(densest))) - _COST_OF_ODD_SIZE * np.abs(
            np.log(sizes * given_k)
        )
        advice[0] += _WORTH_OF_GIVEN * (labels is scales[0])
        scores = np.log(told + 1e-9) + advice / math.sqrt(total)
        if scores.max() > best:
            best, extent = scores.max(), np.isin(labels, densest[: scores.argmax() + 1])
    return extent
