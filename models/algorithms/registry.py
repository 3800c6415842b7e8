from models.algorithms import mixture, nvtc
from models.algorithms.interface import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    "nvtc": nvtc.ALGORITHM,
    "mixture": mixture.ALGORITHM,
}
