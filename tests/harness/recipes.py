"""The params with which the shared checks train each algorithm. One that is not listed is checked at its defaults."""

_VARIANTS = {
    "nvtc": [{}, {"preset": "paper", "steps": 40}],
    "vae_gmm": [{"steps": 30}],
    "vade": [{"steps": 60}],
    "lck_nfc": [{"steps": 8}],
    "kmeans": [{"assignment": "hard"}, {"assignment": "fuzzy"}],
    "nmf": [{"loss": "squared"}, {"loss": "kl"}],
}


def variants_of(algorithm):
    return _VARIANTS.get(algorithm, [{}])
