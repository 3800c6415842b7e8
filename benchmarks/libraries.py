"""Systems that are called as libraries, each from raw texts in memory to clusters, in a process of its own.

Imports and model loading are not timed. Each function prepares, and returns the part that is.
"""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

Clusterer = Callable[[list[str], int, int], Any]


def scikit_learn() -> Clusterer:
    """Its time is the yardstick."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    def cluster(texts: list[str], k: int, seed: int) -> Any:
        min_df = 2 if len(texts) < 5000 else 5
        weights = TfidfVectorizer(max_df=0.5, min_df=min_df, stop_words="english", sublinear_tf=True).fit_transform(
            texts
        )
        points = normalize(TruncatedSVD(100, random_state=seed).fit_transform(weights))
        return KMeans(k, n_init=10, random_state=seed).fit(points).labels_

    return cluster


def bertopic() -> Clusterer:
    """Its defaults (all-MiniLM-L6-v2 and UMAP), with k-means in place of HDBSCAN so that it gets k too."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import KMeans

    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")

    def cluster(texts: list[str], k: int, seed: int) -> Any:
        return BERTopic(embedding_model=encoder, hdbscan_model=KMeans(k, random_state=seed)).fit_transform(texts)[0]

    return cluster


def tomotopy() -> Clusterer:
    """LDA by 200 Gibbs sweeps; a document's cluster is its largest topic."""
    from sklearn.feature_extraction.text import CountVectorizer
    from tomotopy import LDAModel

    def cluster(texts: list[str], k: int, seed: int) -> Any:
        split = CountVectorizer(stop_words="english").build_analyzer()
        model = LDAModel(k=k, min_df=5, rm_top=20, seed=seed)
        bags = [split(text) for text in texts]
        for bag in filter(None, bags):
            model.add_doc(bag)
        model.train(200, workers=0)
        topics = (int(document.get_topic_dist().argmax()) for document in model.docs)
        return [next(topics) if bag else None for bag in bags]

    return cluster


def mixture() -> Clusterer:
    """Shoal's warm start alone, with names and all, but without the service."""
    from models.options import TrainingOptions
    from models.training import train, warm_up

    warm_up()
    return lambda texts, k, seed: (
        train(texts, TrainingOptions(k=k, seed=seed, algorithm="mixture")).assignments.component
    )


LIBRARIES = {"scikit-learn": scikit_learn, "mixture": mixture, "bertopic": bertopic, "tomotopy": tomotopy}


def run_library(name: str, corpus: Path, seeds: range) -> list[Any]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run_here, name, corpus, seeds).result()


def _run_here(name: str, corpus: Path, seeds: range) -> list[Any]:
    # Shoal's choice, inherited from the parent. Each peer is to run with its own defaults.
    del os.environ["OMP_WAIT_POLICY"]
    cluster = LIBRARIES[name]()

    import psutil

    from benchmarks.measures import measured
    from tests.harness.corpora import read_labelled

    documents = read_labelled(corpus)
    texts, labels = [each["text"] for each in documents], [each["label"] for each in documents]
    runs = []
    for seed in seeds:
        with measured(lambda: [psutil.Process()]) as run:
            clusters = cluster(texts, len(set(labels)), seed)
        run.score(labels, clusters)
        runs.append(run)
    return runs
