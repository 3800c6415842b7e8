"""A quick k-means clustering, from which the other classical algorithms can start."""

from typing import Literal

import numpy as np
from pydantic import Field

from models.algorithms.interface import Params
from models.arrays import Floats, Integers, Sparse, membership
from models.warm_start.seeding import centres_of, spherical_k_means
from models.warm_start.space import fit_bases, project

_TRIES = 8
_SAMPLE = 25_000


class StartParams(Params):
    start: Literal["kmeans", "random"] = Field("kmeans", description="Whether to start from k-means or at random.")


def start_clusters(weights: Sparse, k: int, random: np.random.Generator) -> Integers:
    """k-means on the LSA of the TF-IDF `weights`."""
    return best_of_tries(project(weights, None, *fit_bases(weights, None, random)), k, random)


def best_of_tries(points: Floats, k: int, random: np.random.Generator) -> Integers:
    """The tightest of several clusterings of unit points, numbered from 0. Fewer than k if so few points differ."""
    sample = points[random.permutation(len(points))[:_SAMPLE]]
    tries = (spherical_k_means(sample, k, random) for _ in range(_TRIES))
    best = max(tries, key=lambda clusters: np.linalg.norm(membership(clusters) @ sample, axis=1).sum())
    clusters: Integers = np.unique((points @ centres_of(sample, best).T).argmax(axis=1), return_inverse=True)[1]
    return clusters
