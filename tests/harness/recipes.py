"""The params with which the shared checks train each algorithm. One that is not listed is checked at its defaults."""

_VARIANTS = {
    "kmeans": [{"assignment": "hard"}, {"assignment": "fuzzy"}],
    "nmf": [{"loss": "squared"}, {"loss": "kl"}],
}


def variants_of(algorithm):
    return _VARIANTS.get(algorithm, [{}])
