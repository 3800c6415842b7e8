"""The figures of Li, Tang, Jin and Zong's Tables II and III, by the name of the corpus's file."""

_CLUSTERED = "paper", "vae_gmm", "vade", "lck_nfc", "gsdpmm", "lda"
_TABLE_2 = {
    "20ng": {
        "acc": (0.7247, 0.5365, 0.5678, 0.5321, 0.5776, 0.5503),
        "nmi": (0.7011, 0.6427, 0.6322, 0.6278, 0.667, 0.602),
        "ami": (0.6889, 0.5966, 0.6175, 0.5531, 0.6375, 0.5422),
    },
    "rcv1": {
        "acc": (0.8132, 0.6289, 0.7938, 0.6077, 0.7133, 0.6033),
        "nmi": (0.5654, 0.4753, 0.5021, 0.4306, 0.4935, 0.4132),
        "ami": (0.5534, 0.4697, 0.4969, 0.4297, 0.4921, 0.4013),
    },
    "reuters16": {
        "acc": (0.5877, 0.5103, 0.5233, 0.4319, 0.5177, 0.4001),
        "nmi": (0.5115, 0.4721, 0.4832, 0.4499, 0.4739, 0.4067),
        "ami": (0.4357, 0.4067, 0.4132, 0.3677, 0.4099, 0.3586),
    },
    "yahoo": {
        "acc": (0.6220, 0.5667, 0.5745, 0.5679, 0.5724, 0.5633),
        "nmi": (0.5170, 0.4339, 0.4651, 0.4196, 0.4725, 0.4123),
        "ami": (0.4951, 0.4198, 0.4576, 0.4088, 0.4652, 0.3969),
    },
}
# At 50 and at 200 dimensions.
_TABLE_3 = {
    "20ng": {"paper": (687, 701), "vae_gmm": (796, 830), "vade": (778, 821), "lda": (996, 971)},
    "rcv1": {"paper": (486, 509), "vae_gmm": (542, 521), "vade": (531, 546), "lda": (1367, 1124)},
}


def published_scores(corpus: str, system: str) -> str:
    if corpus not in _TABLE_2 or system not in _CLUSTERED:
        return ""
    return " / ".join(f"{row[_CLUSTERED.index(system)]:.3f}" for row in _TABLE_2[corpus].values())


def published_perplexity(corpus: str, system: str, dimensions: int) -> str:
    return str(_TABLE_3[corpus][system][(50, 200).index(dimensions)]) if corpus in _TABLE_3 else ""
