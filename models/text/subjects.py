"""Whether a repeated passage goes with a subject, or with texts of any kind."""

import numpy as np
from scipy.special import bdtr, bdtrc

from models.arrays import Floats, Mask, Sparse

_CHANCE = 0.01
_SMALLEST_RATIO = 2
_FEWEST_USES = 3
_COMMON_WORDS = 300
# Beside signatures, chance and stray names make up to 5% of the words telling.
_MOST_TELLING = 0.08
_MOST_MISSING = 0.05
_FEWEST_TESTED_WORDS = 50
_SMALLEST_LEANING = 1.25
_DEVIATIONS = 3.5


def keeps_to_a_subject(holders: Sparse, words: Sparse) -> Mask:
    """`holders` is (phrases, texts), and `words` is (texts, words), both of ones.

    A phrase does if its texts have words of their own, unless they plainly have all of the other texts' words too.
    """
    totals = words.sum(axis=0)
    together = holders @ words
    shares = together.sum(axis=1) / max(totals.sum(), 1)
    common = np.argsort(-totals, kind="stable")[:_COMMON_WORDS]
    is_everywhere = _lacks_no_words(together[:, common].toarray(), totals[common], shares[:, None])
    return np.array((_telling_share(together, totals, shares) > _MOST_TELLING) & ~is_everywhere)


def leans_to_a_subject(holders: Sparse, words: Sparse) -> Mask:
    """A finer test, for a small corpus: whether a word's uses fall beside a phrase together more often than by chance.

    Names would pass it too, so it suits what may be a subject line, and not a signature.
    """
    totals = words.sum(axis=0)
    words, totals = words[:, totals > 1], totals[totals > 1]
    seen = holders @ words
    share = seen.sum(axis=1) / max(totals.sum(), 1)
    pairs, expected = (seen.power(2) - seen) @ (1 / (totals - 1)), share * seen.sum(axis=1)
    deviation = share * (1 - share) * np.sqrt(2 * np.sum(totals / (totals - 1)))
    return np.array((pairs > _SMALLEST_LEANING * expected) & (pairs > expected + _DEVIATIONS * deviation))


def _telling_share(together: Sparse, totals: Floats, shares: Floats) -> Floats:
    """How much of the text beside each phrase is words that are far commoner there than elsewhere."""
    entries = together.tocoo()
    seen, total, share = entries.data, totals[entries.col], shares[entries.row]
    is_telling = (seen * (1 - share) > _SMALLEST_RATIO * (total - seen) * share) & (seen >= _FEWEST_USES)
    is_telling[is_telling] = bdtrc(seen[is_telling] - 1, total[is_telling], share[is_telling]) < _CHANCE
    return np.array(np.bincount(entries.row, seen * is_telling, len(shares)) / np.maximum(together.sum(axis=1), 1))


def _lacks_no_words(seen: Floats, total: Floats, share: Floats) -> Mask:
    """False where too few words are common enough to be missed."""
    is_tested = bdtr(0, total, share) < _CHANCE
    is_missing = (_SMALLEST_RATIO * seen * (1 - share) < (total - seen) * share) & (bdtr(seen, total, share) < _CHANCE)
    elsewhere = (total - seen) * is_tested
    is_few = (elsewhere * is_missing).sum(axis=1) <= _MOST_MISSING * elsewhere.sum(axis=1)
    return np.array(is_few & (is_tested.sum(axis=1) >= _FEWEST_TESTED_WORDS))
