"""Learns, without labels, the features that the search works with."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Sparse
from models.warm_start.graph import point_graph, smooth, word_graph
from models.warm_start.relevance import emphasise, word_relevance
from models.warm_start.space import fit_bases, project, unit_rows
from models.warm_start.sweeps import Evidence

# Sentence vectors know what the words do not, and an LSA only repeats them, so it pulls less.
_PULL_OF_VECTORS = 10.0
_PULL_OF_LSA = 3.0
_PULL_OF_GRAPH = 3.0
_SMOOTHED_WEIGHT = 2.0


@dataclass(frozen=True)
class Features:
    """The part of a `Mixture` that does not depend on the clusters."""

    relevance: Floats
    word_basis: Floats
    joint_basis: Floats

    def evidence(self, weights: Sparse, vectors: Floats | None) -> Evidence:
        weights = emphasise(weights, self.relevance)
        points = project(weights, vectors, self.word_basis, self.joint_basis)
        return Evidence(weights, points, _PULL_OF_LSA if vectors is None else _PULL_OF_VECTORS)


def learn_features(
    weights: Sparse, vectors: Floats | None, rng: np.random.Generator, pool: Executor
) -> tuple[Features, Sparse]:
    """The features of documents with weights (n, V) and vectors (n, e), and their neighbour graph (n, n)."""
    rough_points = pool.submit(lambda: project(weights, vectors, *fit_bases(weights, vectors, rng)))
    graph = word_graph(weights, pool) if vectors is None else point_graph(rough_points.result(), pool)
    relevance = word_relevance(weights, smooth(rough_points.result(), graph))
    return Features(relevance, *fit_bases(emphasise(weights, relevance), vectors, rng)), graph


def with_graph(evidence: Evidence, graph: Sparse) -> Evidence:
    """The evidence with its points drawn towards their neighbours, which only the documents in the graph can be."""
    points = unit_rows(evidence.points + _SMOOTHED_WEIGHT * smooth(evidence.points, graph))
    return Evidence(evidence.weights, points, evidence.pull + _PULL_OF_GRAPH)
