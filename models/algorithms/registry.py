from models.algorithms import gsdpmm, lda, mixture, nvtc
from models.algorithms.interface import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    "nvtc": nvtc.ALGORITHM,
    "mixture": mixture.ALGORITHM,
    "gsdpmm": gsdpmm.ALGORITHM,
    "lda": lda.ALGORITHM,
}
