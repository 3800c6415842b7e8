"""Texts in, a fitted and described model out. Labels have no way in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.algorithms.interface import Progress, Task, Trained
from models.algorithms.registry import ALGORITHMS
from models.arrays import Floats, Integers, Sparse
from models.describe.clusters import Component, WeightedWords, describe_components, describe_dimensions
from models.featurizer import Featurizer
from models.fit import Assignments, Fit, blocks
from models.options import TrainingOptions
from models.resemblance import Resemblance

# Where on the progress bar the algorithm's own work starts and ends.
_ALGORITHM_SPAN = 0.3, 0.9


@dataclass(frozen=True)
class Training:
    fit: Fit
    options: TrainingOptions
    """As asked, with the language and encoder that were chosen."""
    assignments: Assignments
    components: list[Component]
    dimensions: list[WeightedWords] | None
    trained: Trained
    warnings: list[str]


def train(
    texts: Sequence[str], options: TrainingOptions, vectors: Floats | None = None, progress: Progress = lambda *_: None
) -> Training:
    """Trains on each distinct text once: copies would vouch for each other and drown the rest."""
    options.check_corpus(len(texts), has_vectors=vectors is not None)
    vectors = vectors if options.encoder == "provided" else None
    first_rows, distinct_of = _distinct(texts, vectors)
    texts = [texts[row] for row in first_rows]
    random = np.random.default_rng(options.seed)
    start, end = _ALGORITHM_SPAN
    warnings: list[str] = []

    progress("features", 0)
    featurizer, features = Featurizer.fit(
        texts,
        None if vectors is None else vectors[first_rows],
        options,
        progress=lambda done: progress("encode", start * done),
        warn=warnings.append,
    )
    usable = features[np.flatnonzero(features.has_terms)] if vectors is None else features
    most = _distinct_rows(usable.counts, random) if vectors is None else len(usable)
    k = 1 if most == 1 else None if options.k == "auto" else min(options.k, most)

    algorithm = ALGORITHMS[options.algorithm]
    task = Task(usable, k, options.seed, lambda stage, done: progress(stage, start + (end - start) * done))
    trained = algorithm.train(task, algorithm.params(**options.params))

    progress("describe", end)
    found = np.concatenate(
        [trained.predictor.predict(usable[rows]).logits.argmax(axis=1) for rows in blocks(len(usable))]
    )
    copies = np.bincount(distinct_of)[features.has_terms | (vectors is not None)]
    columns, clusters = _number_by_size(found, copies)
    fit = Fit(options.algorithm, featurizer, trained.predictor, columns, Resemblance.fit(usable, clusters, random))
    assignments = fit.assign(texts, features)
    if options.k != "auto" and len(columns) < options.k:
        warnings.append(
            f"k = {options.k} was asked for, but the documents allow only {len(columns)} distinct clusters."
        )

    vocabulary, weights = featurizer.vocabulary, trained.dimension_weights
    components = describe_components(texts, features.counts, assignments, vocabulary, random)
    dimensions = None
    if weights is not None:
        dimensions = describe_dimensions(weights, features.counts, assignments.embeddings, vocabulary)
    chosen = {"language": ",".join(vocabulary.analyzer.languages), "encoder": featurizer.encoder}
    return Training(
        fit=fit,
        options=options.model_copy(update=chosen),
        assignments=assignments[distinct_of],
        components=[replace(component, examples=first_rows[component.examples].tolist()) for component in components],
        dimensions=dimensions,
        trained=trained,
        warnings=warnings,
    )


def _distinct(texts: Sequence[str], vectors: Floats | None) -> tuple[Integers, Integers]:
    """The first row of each distinct document, and for each row the number of its distinct document."""
    keys = texts if vectors is None else zip(texts, map(np.ndarray.tobytes, vectors), strict=True)
    number_of: dict[object, int] = {}
    distinct_of = np.array([number_of.setdefault(key, len(number_of)) for key in keys])
    return np.unique(distinct_of, return_index=True)[1], distinct_of


def _distinct_rows(counts: Sparse, random: np.random.Generator) -> int:
    return len(np.unique(counts @ random.random(counts.shape[1])))


def _number_by_size(found: Integers, copies: Integers) -> tuple[Integers, Integers]:
    """The columns in use, the largest first, and each document's place among them."""
    sizes = np.bincount(found, copies)
    order = np.argsort(-sizes, kind="stable")
    return order[: np.count_nonzero(sizes)], np.argsort(order)[found]


def warm_up() -> None:
    """Imports and compiles what training needs, so that the first job does not wait for it."""
    from models.warm_start.search import compile_kernels

    compile_kernels()
    texts = ["rivers flow to the sea", "the sea meets rivers", "stars shine at night", "a night full of stars"]
    train(texts, TrainingOptions(k=2, encoder="none", params={"steps": 2}))
