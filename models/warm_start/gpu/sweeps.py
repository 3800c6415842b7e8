"""Sweeps that move a block of documents at a time. The score is defined in models/warm_start/sweeps.py.

Each block sees the moves of those before it. With a block for each document, this is the CPU's sweep.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from models.arrays import Floats
from models.warm_start.gpu.matrices import MOST_NUMBERS, SparseRows, floats, indices
from models.warm_start.sweeps import (
    LEAST_SQUARE,
    NEGLIGIBLE_LOG_ODDS,
    NEGLIGIBLE_MOVE,
    PSEUDO_SIZE_SHARE,
    Evidence,
    Moves,
    Swept,
)

_BLOCKS = 8
# Rounding may leave a count just below what one document put into it.
_LEAST_COUNT = 1e-12


class _Block:
    """Every so many documents, since a corpus may be sorted by subject."""

    def __init__(self, evidence: Evidence, rows: slice, device: torch.device) -> None:
        weights = evidence.weights[rows]
        self.rows = rows
        self.by_document, self.by_word = SparseRows.of(weights, device), SparseRows.of(weights.T, device)
        self.by_entry = replace(self.by_document, columns=torch.arange(weights.nnz, device=device))
        self.owners = indices(weights.tocoo().row, device)
        self.lengths = floats(weights.sum(axis=1), device)[:, None]
        self.places = torch.arange(weights.shape[0], device=device)[:, None]

    def word_scores(self, counts: Tensor, own: Tensor) -> Tensor:
        """(documents, k) Σ_w x_iw · ln(C_wc / Σ_v C_vc), with each document left out of C."""
        words, weights = self.by_document.columns, self.by_document.values[:, None]
        width, sums = max(1, MOST_NUMBERS // max(len(words), 1)), []
        for some_counts, some_own in zip(counts.split(width, dim=1), own.split(width, dim=1), strict=True):
            left = some_counts.index_select(0, words).addcmul_(some_own.index_select(0, self.owners), weights, value=-1)
            sums.append(self.by_entry @ _log_(left))
        return torch.cat(sums, dim=1) - self.lengths * _log_(counts.sum(dim=0) - self.lengths * own)

    def move(self, own: Tensor, wanted: Tensor, sizes: Tensor) -> Tensor:
        """The change in the responsibilities. A cluster that only this block holds keeps its strongest member."""
        move, held = wanted - own, own.sum(dim=0)
        is_last = (self.places == own.argmax(dim=0)) & (sizes - held < held.clamp(max=0.5))
        stays = is_last.any(dim=1) | (move.abs().sum(dim=1) <= NEGLIGIBLE_MOVE)
        return move.masked_fill_(stays[:, None], 0)


class ResidentEvidence:
    """The documents, copied to the device once for all the sweeps of a search."""

    def __init__(self, evidence: Evidence, device: torch.device) -> None:
        self._points, self._background = floats(evidence.points, device), floats(evidence.background, device)
        count = min(_BLOCKS, len(evidence.points))
        self._blocks = [_Block(evidence, slice(first, None, count), device) for first in range(count)]

    def sweep(self, start: Floats, moves: Moves) -> Swept:
        """The host waits for the device only before the first sweep and after the last."""
        (n, k), device = start.shape, self._points.device
        shares = floats(start, device)
        leaning = shares.new_zeros(n, 1) if moves.leaning is None else floats(moves.leaning, device)
        counts = (self._background[:, None] / k).repeat(1, k)
        for block in self._blocks:
            counts += block.by_word @ shares[block.rows]
        affinities, total = shares.new_zeros(k, k), shares.new_zeros((), dtype=torch.float64)
        for remaining in reversed(range(moves.sweeps)):
            centres = self._points.T @ shares
            squares = centres.square().sum(dim=0)
            for block in self._blocks:
                own, sizes = shares[block.rows], shares.sum(dim=0)
                scores = moves.pull * _leave_out_cosines(self._points[block.rows] @ centres, squares, own)
                scores.add_(block.word_scores(counts, own), alpha=moves.word_weight)
                scores.add_(_log_((sizes - own + PSEUDO_SIZE_SHARE * n / k) / n), alpha=moves.size_power)
                wanted, log_totals = _sparse_softmax(scores + leaning[block.rows])
                move = block.move(own, wanted, sizes)
                own += move
                counts += block.by_word @ move
                if not remaining:
                    affinities += own.T @ scores
                    total += log_totals.sum(dtype=torch.float64)
        return Swept(shares.cpu().numpy(), affinities.cpu().numpy(), shares.sum(dim=0).cpu().numpy(), float(total))


def _leave_out_cosines(products: Tensor, squares: Tensor, own: Tensor) -> Tensor:
    """cos(point, centre less that point), from the unit points' products with the centres and the centres' squares."""
    others = products - own
    return others * torch.addcmul(squares, own, products + others, value=-1).clamp_(min=LEAST_SQUARE).rsqrt_()


def _sparse_softmax(scores: Tensor) -> tuple[Tensor, Tensor]:
    """The softmax of each row, less its negligible tail, and its logsumexp."""
    best = scores.amax(dim=1, keepdim=True)
    odds = functional.threshold(scores - best, NEGLIGIBLE_LOG_ODDS, -math.inf).exp_()
    totals = odds.sum(dim=1, keepdim=True)
    return odds / totals, best + totals.log()


def _log_(counts: Tensor) -> Tensor:
    return counts.clamp_(min=_LEAST_COUNT).log_()
