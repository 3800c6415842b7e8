"""Learns, without labels, what the search is shown of the documents."""

from concurrent.futures import Executor

import numpy as np

from models.arrays import Floats, Sparse, unit_rows
from models.warm_start.backend import CPU, Backend
from models.warm_start.graph import point_graph, smooth, word_graph
from models.warm_start.mixture import Projection
from models.warm_start.relevance import emphasise, word_relevance
from models.warm_start.space import fit_bases, project
from models.warm_start.sweeps import Evidence

# Sentence vectors know what the words do not. An LSA only repeats the words, so it pulls less.
_PULL_OF_VECTORS = 10.0
_PULL_OF_LSA = 3.0
_PULL_OF_GRAPH = 3.0


def learn_projection(
    weights: Sparse, vectors: Floats | None, rng: np.random.Generator, pool: Executor, backend: Backend
) -> tuple[Projection, Sparse]:
    """The projection for documents with weights (n, V) and vectors (n, e), and their neighbour graph (n, n)."""
    fitting = pool.submit(fit_bases, weights, vectors, rng, backend)
    graph = word_graph(weights, pool, backend) if vectors is None else None
    bases = fitting.result()
    points = project(weights, vectors, *bases)
    if graph is None:
        graph = point_graph(points, pool, backend)
    relevance = word_relevance(weights, smooth(points, graph, backend), backend)
    if vectors is None:
        # Boilerplate takes up directions of the first LSA, and no vectors outweigh them.
        bases = fit_bases(emphasise(weights, relevance), None, rng, backend)
    return Projection(relevance, *bases), graph


def plain_evidence(projection: Projection, weights: Sparse, vectors: Floats | None, backend: Backend = CPU) -> Evidence:
    """What can be known of any document, old or new."""
    pull = _PULL_OF_LSA if vectors is None else _PULL_OF_VECTORS
    return Evidence(*projection.apply(weights, vectors), pull, backend)


def smoothed_evidence(plain: Evidence, graph: Sparse) -> Evidence:
    """The evidence with each point drawn halfway to its neighbourhood, which only a document in the graph has."""
    points = unit_rows(plain.points + smooth(plain.points, graph, plain.backend))
    return Evidence(plain.weights, points, plain.pull + _PULL_OF_GRAPH, plain.backend)
