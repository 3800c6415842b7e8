"""The information distance of Roy Chaudhuri and Murty's Eq. 20."""

from scipy.special import entr

from models.arrays import Floats, Integers


def information_distance(table: Integers | Floats) -> float:
    """1 − I(X, Y) / H(X, Y) from the counts of each pair of groups: 0 for equal groupings, 1 for independent ones."""
    joint = table / max(table.sum(), 1)
    both, rows, columns = (float(entr(shares).sum()) for shares in (joint, joint.sum(axis=1), joint.sum(axis=0)))
    return min(1.0, max(0.0, 2 - (rows + columns) / both)) if both else 0.0
