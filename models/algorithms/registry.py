from models.algorithms import gsdpmm, kmeans, lda, mixture, nmf, nvtc, plsa
from models.algorithms.interface import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    "nvtc": nvtc.ALGORITHM,
    "mixture": mixture.ALGORITHM,
    "gsdpmm": gsdpmm.ALGORITHM,
    "lda": lda.ALGORITHM,
    "kmeans": kmeans.ALGORITHM,
    "nmf": nmf.ALGORITHM,
    "plsa": plsa.ALGORITHM,
}
