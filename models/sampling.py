"""Samples that stay nearly the same while a corpus grows and shrinks."""

import numpy as np

from models.arrays import Integers

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scattered(positions: Integers) -> Integers:
    """In an order that looks random, but in which any two positions always stand alike."""
    mixed = (positions.astype(np.uint64) + np.uint64(1)) * _GOLDEN
    return positions[np.argsort((mixed ^ (mixed >> np.uint64(31))) * _GOLDEN)]


def turns(groups: Integers) -> Integers:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    turn = np.empty(len(groups), int)
    turn[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turn
