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
from models.warm_start.merging import merge, scatter
from models.warm_start.pointing import Pointers
from models.warm_start.sweeps import Evidence, refine

_FINEST_K, _MOST_SURPLUS, _FEWEST_PER_CLUSTER = 64, 200, 5
_MERGED_PER_SCALE = 0.25
_SEEDS = 50
_MOST_PIECES = 6
_FEWEST_IN_POCKET, _VOTES_IN_POCKET, _LARGER = 5, 0.65, 3
_FRINGE = 0.25
# A category is likeliest to be one piece, about the size of a given cluster. More votes need less of this advice.
_COST_OF_PIECES, _COST_OF_LARGENESS, _COST_OF_SMALLNESS, _WORTH_OF_GIVEN = 1.1, 0.6, 0.15, 0.3


def claim(evidence: Evidence, given: Integers, categories: list[Pointers], rng: np.random.Generator) -> Integers:
    """For each document its category, or -1. `given` (n,) are the clusters that there would be without categories."""
    given = np.unique(given, return_inverse=True)[1]
    scales = [given, *_scales(evidence, int(given.max()) + 1, rng)]
    pockets = zip(categories, _pockets(evidence, scales[min(1, len(scales) - 1)], categories), strict=True)
    claims = np.array([_documents_of(each, scales, pocket, evidence.points) for each, pocket in pockets])
    centres = unit_rows(np.array([pointers.votes @ evidence.points for pointers in categories], np.float32))
    # A document that several claim goes to the nearest, and an example to the category that gave it.
    is_example = np.array([pointers.is_example for pointers in categories])
    strengths = claims * (2 + centres @ evidence.points.T) + 4 * is_example
    return np.where(strengths.any(axis=0), strengths.argmax(axis=0), -1)


def _documents_of(pointers: Pointers, scales: list[Integers], pocket: Mask, points: Floats) -> Mask:
    """The best clusters of some scale or, for a subject too small to have any, its pocket."""
    extent = _extent(scales, pointers.votes)
    extent &= pointers.vouch_for(extent)
    is_small = _FEWEST_IN_POCKET <= pocket.sum() <= max(_SEEDS, len(pocket) / _FINEST_K)
    holds_votes = pointers.votes[pocket].sum() >= _VOTES_IN_POCKET * pointers.votes.sum()
    if is_small and holds_votes and pointers.vouch_for(pocket):
        return extent if extent.any() and not _stands_out(pocket, extent, points) else pocket
    return extent


def _stands_out(pocket: Mask, extent: Mask, points: Floats) -> bool:
    """A broad subject's name marks only a few of its documents too, but those are like the others."""
    if extent.sum() < _LARGER * pocket.sum():
        return False
    others = points[extent & ~pocket]
    centre = others.mean(axis=0)
    return bool(np.median(points[pocket] @ centre) < np.quantile(others @ centre, _FRINGE))


def _pockets(evidence: Evidence, finest: Integers, categories: list[Pointers]) -> list[Mask]:
    """The clusters that grow from the categories' most voted documents, among the finest clusters."""
    labels = finest + len(categories)
    for number, pointers in enumerate(categories):
        seeds = np.argsort(-pointers.votes, kind="stable")[:_SEEDS]
        labels[seeds[pointers.votes[seeds] > 0]] = number
    labels = np.unique(labels)[refine(evidence, one_hot(labels), 0, 3).responsibilities.argmax(axis=1)]
    return [labels == number for number in range(len(categories))]


def _scales(evidence: Evidence, k: int, rng: np.random.Generator) -> Iterator[Integers]:
    """Ever coarser labels (n,). The cues have no part in them, or a cluster of just their documents would win."""
    finest = min(max(_FINEST_K, k + min(k, _MOST_SURPLUS)), max(2, len(evidence.points) // _FEWEST_PER_CLUSTER))
    clustering = scatter(evidence, evidence.points, finest, 0, rng)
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
        oddness = np.log(sizes * given_k)
        advice = -np.maximum(_COST_OF_LARGENESS * oddness, -_COST_OF_SMALLNESS * oddness)
        advice -= _COST_OF_PIECES * np.log(1 + np.arange(len(densest)))
        advice[0] += _WORTH_OF_GIVEN * (labels is scales[0])
        scores = np.log(told + 1e-9) + advice / math.sqrt(total)
        if scores.max() > best:
            best, extent = scores.max(), np.isin(labels, densest[: scores.argmax() + 1])
    return extent
