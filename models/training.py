"""Texts in, a fitted and described model out. Labels have no way in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.algorithms.interface import Trained
from models.algorithms.registry import ALGORITHMS
from models.algorithms.task import Progress, Task
from models.arrays import Floats, Integers
from models.copies import thin_out_copies, thin_out_near_copies
from models.cues import read_cues
from models.describe.clusters import Component, WeightedWords, describe_components, describe_dimensions
from models.describe.coherence import topic_quality
from models.describe.topics import cluster_topics
from models.encoders.encoder import encoding_on_cuda
from models.featurizer import Featurizer
from models.fitted.assignments import Assignments
from models.fitted.fit import Fit, predict_in_blocks
from models.fitted.resemblance import Resemblance
from models.guidance import Guide, Hints
from models.options import Category, TrainingOptions
from models.spool import Spool
from models.unsampled import Unsampled, to_learn_from

TRAINED = 0.95
"""Where on the progress bar training ends. The algorithm's own work has the span before."""
_ALGORITHM_SPAN = 0.3, 0.9
_NOTABLE_SHARE = 0.1
_NO_HINTS, _NONE_UNSAMPLED = Hints(), Unsampled()


@dataclass(frozen=True)
class Training:
    fit: Fit
    options: TrainingOptions
    """As asked, with the language and encoder that were chosen."""
    assignments: Assignments
    unsampled_assignments: Iterable[Assignments]
    clusters: Integers
    """The component of each text, and then of each unsampled one, or -1."""
    components: list[Component]
    dimensions: list[WeightedWords] | None
    trained: Trained
    k_scores: dict[int, float]
    metrics: dict[str, float]
    """Those that need no labels."""
    warnings: list[str]


@encoding_on_cuda()
def train(
    texts: Sequence[str],
    options: TrainingOptions,
    vectors: Floats | None = None,
    progress: Progress = lambda *_: None,
    hints: Hints = _NO_HINTS,
    unsampled: Unsampled = _NONE_UNSAMPLED,
) -> Training:
    """`texts` are the corpus, or a sample of it beside the `unsampled`."""
    options.check_corpus(len(texts), has_vectors=vectors is not None)
    vectors = vectors if options.encoder == "provided" else None
    rows, stand_in = thin_out_copies(texts, vectors)
    texts, vectors = [texts[row] for row in rows], None if vectors is None else vectors[rows]
    random = np.random.default_rng(options.seed)
    start, end = _ALGORITHM_SPAN
    sample_read = start * len(texts) / (len(texts) + unsampled.count)
    warnings: list[str] = []

    progress("features", 0)
    featurizer, features = Featurizer.fit(
        texts, vectors, options, _between(progress, "encode", 0, sample_read), warnings.append, unsampled.count
    )
    transformed = (featurizer.transform(*block) for block in unsampled.blocks)
    others = Spool(unsampled.reporting(transformed, _between(progress, "features", sample_read, start)))
    copies = np.bincount(stand_in, minlength=len(rows))
    is_usable = features.has_terms | (vectors is not None)
    learned, most = thin_out_near_copies(features.counts if vectors is None else vectors, is_usable, copies, random)
    studied = features[learned]
    k = 1 if most == 1 else None if options.k == "auto" else min(options.k, most)

    named = [features[stand_in[own]] for own in hints.category_rows or [[]] * len(options.categories)]
    guide = Guide(hints.earlier_at(rows[learned]), read_cues(options.categories, named, featurizer))
    rest = to_learn_from(others, hints, len(stand_in), vectors is not None, options.seed)
    task = Task(
        studied,
        k,
        options.seed,
        lambda stage, done: progress(stage, start + (end - start) * done),
        guide=guide if options.typed_params.takes_guidance else Guide(),
        unsampled=rest if unsampled.count else None,
    )
    trained = ALGORITHMS[options.algorithm].train(task, options.typed_params)

    progress("describe", end)
    predictions = Spool(predict_in_blocks(trained.predictor, features))
    found = np.concatenate([prediction.logits.argmax(axis=1) for prediction in predictions])
    columns, place_of = _order_by_size(np.bincount(found[is_usable], copies[is_usable]))
    resemblance = Resemblance.fit(studied, place_of[found[learned]], len(columns), random)
    fit = Fit(options.algorithm, featurizer, trained.predictor, columns, resemblance)
    assignments = fit.assign(features, predictions)

    vocabulary, weights = featurizer.vocabulary, trained.dimension_weights
    placed = np.flatnonzero(assignments.component >= 0)
    topics = cluster_topics(features.counts[placed], assignments.component[placed], len(columns))
    components = describe_components(topics, texts, features.counts, assignments, vocabulary, random)
    components, unmatched = _with_categories(components, columns, options.categories, task.category_columns)
    dimensions = None
    if weights is not None:
        dimensions = describe_dimensions(weights, features.counts, assignments.embeddings, vocabulary)

    assigning = unsampled.reporting(others, _between(progress, "assign", end, TRAINED))
    assigned = Spool(fit.assign(block, predict_in_blocks(fit.predictor, block)) for block in assigning)
    clusters = np.concatenate([assignments.component[stand_in], *(part.component.copy() for part in assigned)])
    chosen = {"language": ",".join(vocabulary.analyzer.languages), "encoder": featurizer.encoder}
    return Training(
        fit=fit,
        options=options.model_copy(update=chosen),
        assignments=assignments[stand_in],
        unsampled_assignments=assigned,
        clusters=clusters,
        components=[replace(component, examples=rows[component.examples].tolist()) for component in components],
        dimensions=dimensions,
        trained=trained,
        k_scores=task.k_scores,
        metrics=trained.metrics | topic_quality(topics, features.counts),
        warnings=[*warnings, *unmatched, *_shortfalls(options.k, clusters)],
    )


def _between(progress: Progress, stage: str, start: float, end: float) -> Callable[[float], None]:
    return lambda done: progress(stage, start + (end - start) * done)


def _with_categories(
    components: list[Component], columns: Integers, categories: list[Category], column_of: dict[int, int]
) -> tuple[list[Component], list[str]]:
    """The components with the categories' names, and a warning for each category that has none."""
    name_of = {column: categories[number].name for number, column in column_of.items()}
    names = [name_of.get(column) for column in columns.tolist()]
    named = [replace(each, name=name or each.name, category=name) for each, name in zip(components, names, strict=True)]
    return named, [
        f'The category "{category.name}" matches no documents of its own, and so has no cluster. '
        "Give it words that its documents use, or some examples."
        for category in categories
        if category.name not in names
    ]


def _shortfalls(k: int | str, clusters: Integers) -> Iterator[str]:
    if isinstance(k, int) and (obtained := clusters.max() + 1) < k:
        yield f"k = {k} was asked for, but the algorithm could tell only {obtained} distinct clusters apart."
    if (unassigned := np.count_nonzero(clusters < 0)) > _NOTABLE_SHARE * len(clusters):
        yield f"{unassigned} of {len(clusters)} documents have no words to go on, and so no cluster."


def _order_by_size(sizes: Floats | Integers) -> tuple[Integers, Integers]:
    """The columns in use, the largest first, and each column's place among them."""
    order = np.argsort(-sizes, kind="stable")
    return order[: np.count_nonzero(sizes)], np.argsort(order)


def warm_up() -> None:
    """Imports and compiles what training needs, so that the first job does not wait for it."""
    from models.warm_start.search import compile_kernels

    compile_kernels()
    texts = ["rivers flow to the sea", "the sea meets rivers", "stars shine at night", "a night full of stars"]
    train(texts, TrainingOptions(k=2, encoder="none", params={"steps": 2}))
