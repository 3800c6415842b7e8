"""Collapsed Gibbs sampling for the Dirichlet process multinomial mixture (Yin and Wang, 2016).

With x^(n) = x (x + 1) … (x + n − 1), a document of N words that holds word w N_w times joins cluster c with weight

    m_c · Π_w (n_cw + β)^(N_w) / (n_c + Vβ)^(N)

where the cluster has m_c other documents, n_c words and n_cw uses of w. A new cluster has α for m_c, and no words.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from models.arrays import Floats, Integers, Sparse
from models.kernel import kernel

_NEGLIGIBLE_LOG_ODDS = -20
_MOST_SHRINKING = 4


class Tallies(NamedTuple):
    """Each word lists only the clusters that use it, so memory follows the corpus and not terms × clusters."""

    sizes: Integers  # (clusters,) m_c
    totals: Integers  # (clusters,) n_c
    first: Integers  # (terms,) where a word's list starts in `users` and `uses`
    end: Integers  # (terms,) and where it ends now
    users: Integers  # c
    uses: Integers  # n_cw


class Sampler:
    def __init__(self, counts: Sparse, clusters: Integers, most: int, alpha: float, beta: float) -> None:
        """Starts from `clusters`, one for each row of the integer `counts`, and never has more than `most`."""
        self.clusters = clusters.copy()
        self._rows = counts.indptr, counts.indices, counts.data
        self._alpha = alpha
        terms = counts.shape[1]
        room = np.minimum(np.bincount(counts.indices, minlength=terms), most)
        first = np.cumsum(room) - room
        (sizes, totals), (users, uses) = np.zeros((2, most), np.int64), np.zeros((2, room.sum()), np.int32)
        self._tallies = Tallies(sizes, totals, first, first.copy(), users, uses)
        self._word_gammas = _log_rising(beta, counts.sum(axis=0).max())
        self._total_gammas = _log_rising(terms * beta, counts.sum())
        _seat_all(*self._rows, self.clusters, self._tallies)
        # A cluster held open by one document would be the first choice of none.
        self._fewest = -(-sizes // _MOST_SHRINKING)

    def sweep(self, random: np.random.Generator, may_close: bool) -> None:
        """Draws each document's cluster once. Unless `may_close`, clusters keep a quarter of their first size."""
        draws = random.random(len(self.clusters))
        gammas, fewest = (self._word_gammas, self._total_gammas), self._fewest * (not may_close)
        _sweep(*self._rows, self.clusters, self._tallies, *gammas, self._alpha, fewest, draws)

    @property
    def sizes(self) -> Integers:
        return self._tallies.sizes

    def log_joint(self) -> float:
        """ln p(words, clusters)."""
        tallies, sizes = self._tallies, self.sizes[self.sizes > 0]
        seating = (np.log(self._alpha) + gammaln(sizes)).sum() + gammaln(self._alpha)
        words = self._word_gammas[tallies.uses].sum() - self._total_gammas[tallies.totals].sum()
        return float(seating - gammaln(self._alpha + sizes.sum()) + words)


def _log_rising(base: float, most: int) -> Floats:
    """ln base^(n) for n from 0 to `most`."""
    table: Floats = gammaln(base + np.arange(most + 1)) - gammaln(base)
    return table


@kernel
def _tally(words: Integers, counts: Integers, cluster: int, sign: int, tallies: Tallies) -> None:
    """Adds a document to a cluster or, with a sign of −1, takes it out."""
    sizes, totals, first, end, users, uses = tallies
    sizes[cluster] += sign
    for entry, word in enumerate(words):
        totals[cluster] += sign * counts[entry]
        place = first[word]
        while place < end[word] and users[place] != cluster:
            place += 1
        if place == end[word]:
            users[place] = cluster
            end[word] += 1
        uses[place] += sign * counts[entry]
        if uses[place] == 0:
            end[word] -= 1
            users[place], uses[place] = users[end[word]], uses[end[word]]
            uses[end[word]] = 0


@kernel
def _seat_all(starts: Integers, words: Integers, counts: Integers, clusters: Integers, tallies: Tallies) -> None:
    for row, cluster in enumerate(clusters):
        _tally(words[starts[row] : starts[row + 1]], counts[starts[row] : starts[row + 1]], cluster, 1, tallies)


@kernel
def _sweep(
    starts: Integers,
    all_words: Integers,
    all_counts: Integers,
    clusters: Integers,
    tallies: Tallies,
    word_gammas: Floats,
    total_gammas: Floats,
    alpha: float,
    fewest: Integers,
    draws: Floats,
) -> None:
    sizes, totals, first, end, users, uses = tallies
    # The logarithm of each cluster's Π_w, less that of a cluster with no words.
    gains = np.zeros(len(sizes))
    choices, weights = np.empty(len(sizes), np.int64), np.empty(len(sizes))
    for row, own in enumerate(clusters):
        if sizes[own] == fewest[own]:
            continue
        words, counts = all_words[starts[row] : starts[row + 1]], all_counts[starts[row] : starts[row + 1]]
        _tally(words, counts, own, -1, tallies)

        gains[:] = 0
        for entry, word in enumerate(words):
            count = np.uint32(counts[entry])
            unused = word_gammas[count]
            # Unsigned indices spare the test for negative ones.
            for place in range(np.uint64(first[word]), np.uint64(end[word])):
                used = np.uint32(uses[place])
                gains[np.uint32(users[place])] += word_gammas[used + count] - word_gammas[used] - unused

        length, offered, has_new = counts.sum(), 0, False
        for cluster, size in enumerate(sizes):
            if size or not has_new:
                has_new |= size == 0
                cost = total_gammas[totals[cluster] + length] - total_gammas[totals[cluster]]
                choices[offered] = cluster
                weights[offered] = np.log(size if size else alpha) + gains[cluster] - cost
                offered += 1

        clusters[row] = choices[_draw(weights[:offered], draws[row])]
        _tally(words, counts, clusters[row], 1, tallies)


@kernel
def _draw(log_weights: Floats, uniform: float) -> int:
    """An index, drawn in proportion to its weight. Overwrites `log_weights`."""
    best, total = log_weights.max(), 0.0
    for index, log_weight in enumerate(log_weights):
        if log_weight - best > _NEGLIGIBLE_LOG_ODDS:
            total += np.exp(log_weight - best)
        log_weights[index] = total
    return int(np.searchsorted(log_weights, uniform * total, side="right"))
