"""How well clusters agree with labels, or with other clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Integers
from models.fitted.layer import Layer
from models.information import information_distance

# Beyond this the labels are ids, not classes, and AMI would take minutes.
_MOST_CLASSES = 2000


def agreement(labels: Sequence[str | None], clusters: Integers) -> dict[str, float]:
    """ACC, NMI, AMI, ARI and the information distance over the labelled documents; empty where there are none.

    A document without a cluster (-1) counts as wrong in ACC, and such documents form one more group in the others.
    NMI and AMI are normalised by the arithmetic mean of the two entropies.
    """
    number_of: dict[str, int] = {}
    classes = np.array([-1 if label is None else number_of.setdefault(label, len(number_of)) for label in labels])
    if not 0 < len(number_of) <= _MOST_CLASSES:
        return {}
    # Imported late, since the API needs them only to edit a model of a labelled corpus.
    from scipy.optimize import linear_sum_assignment
    from sklearn import metrics

    clusters, classes = clusters[classes >= 0], classes[classes >= 0]
    whole = metrics.cluster.contingency_matrix(classes, clusters)
    table = whole[:, np.unique(clusters) >= 0]
    return {
        "acc": float(table[linear_sum_assignment(table, maximize=True)].sum() / len(classes)),
        "nmi": float(metrics.normalized_mutual_info_score(classes, clusters)),
        "ami": float(metrics.adjusted_mutual_info_score(classes, clusters)),
        "ari": float(metrics.adjusted_rand_score(classes, clusters)),
        "information_distance": information_distance(whole),
    }


def after_regrouping(earlier: dict[str, float], layer: Layer, labelled: Sequence[Sequence[Any]]) -> dict[str, float]:
    """An edited model's metrics, from its parent's. `labelled` are documents' positions, components and labels.

    Only perplexity does not depend on the clusters. The others that need no labels are not measured again.
    """
    kept = {name: value for name, value in earlier.items() if name.startswith("perplexity")}
    positions, components, labels = zip(*labelled, strict=True) if labelled else ((), (), ())
    return kept | agreement(labels, layer.clusters_of(np.array(positions, int), np.array(components, int)))
