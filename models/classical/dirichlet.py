"""LDA's topics, from tomotopy's collapsed Gibbs sampler."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from tomotopy import LDAModel

from models.arrays import Floats, Sparse

_SWEEPS_PER_STEP = 10
_AVERAGED_SHARE = 0.25
# A small corpus often settles on poor topics, and can afford several starts.
_MOST_STARTS, _WORDS_IN_ALL_STARTS = 12, 400_000
_TRIAL_SWEEPS = 30


def sample_topics(
    counts: Sparse, k: int, alpha: float, beta: float, sweeps: int, seed: int, report: Callable[[int, float], None]
) -> Floats:
    """(V, k) words of the integer `counts` in each topic, averaged over the last sweeps.

    `report` takes the sweeps done and ln p(words, their topics) per word.
    """
    starts = min(_MOST_STARTS, max(1, _WORDS_IN_ALL_STARTS // counts.sum()))
    done = min(_TRIAL_SWEEPS if starts > 1 else _SWEEPS_PER_STEP, sweeps)
    seeds = np.random.default_rng(seed).integers(2**31, size=starts).tolist()
    trials = (_sweep(_model(counts, k, alpha, beta, each), done) for each in seeds)
    model = max(trials, key=lambda trial: trial.ll_per_word)

    terms = np.array(list(model.used_vocabs), int)
    total, samples = np.zeros((counts.shape[1], k), np.float32), 0
    while True:
        report(done, model.ll_per_word)
        if done > (1 - _AVERAGED_SHARE) * sweeps:
            samples += 1
            for topic in range(k):
                total[terms, topic] += np.rint(model.get_topic_word_dist(topic, normalize=False) - beta)
        if done == sweeps:
            return total / samples
        step = min(_SWEEPS_PER_STEP, sweeps - done)
        _sweep(model, step)
        done += step


def _model(counts: Sparse, k: int, alpha: float, beta: float, seed: int) -> LDAModel:
    model = LDAModel(k=k, alpha=alpha, eta=beta, seed=seed)
    # Otherwise tomotopy learns α.
    model.optim_interval = 0
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, end in pairwise(np.unique(counts.indptr)):
        model.add_doc(np.repeat(names[counts.indices[start:end]], counts.data[start:end]).tolist())
    return model


def _sweep(model: LDAModel, sweeps: int) -> LDAModel:
    # With more workers, one seed no longer gives one result.
    model.train(sweeps, workers=1)
    return model
