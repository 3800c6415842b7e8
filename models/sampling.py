"""Samples that stay nearly the same while a corpus grows and shrinks."""

import numpy as np

from models.arrays import Integers

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scattered(positions: Integers) -> Integers:
    """In an order that looks random, but in which any two positions always stand alike."""
    mixed = (positions.astype(np.uint64) + np.uint64(1)) * _GOLDEN
    return positions[np.argsort((mixed ^ (mixed >> np.uint64(31))) * _GOLDEN)]
