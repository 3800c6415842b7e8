from models.algorithms import gsdpmm, kmeans, lck_nfc, lda, mixture, nmf, nvtc, plsa, vade, vae_gmm
from models.algorithms.interface import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    "nvtc": nvtc.ALGORITHM,
    "mixture": mixture.ALGORITHM,
    "vae_gmm": vae_gmm.ALGORITHM,
    "vade": vade.ALGORITHM,
    "lck_nfc": lck_nfc.ALGORITHM,
    "gsdpmm": gsdpmm.ALGORITHM,
    "lda": lda.ALGORITHM,
    "kmeans": kmeans.ALGORITHM,
    "nmf": nmf.ALGORITHM,
    "plsa": plsa.ALGORITHM,
}
