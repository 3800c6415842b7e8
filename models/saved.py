"""The saved form of a fit: one safetensors file of its arrays, one of which is the JSON of everything else.

The names of the dataclasses' fields are the format. Changing one needs a new FORMAT and a reader for the old.
"""

import json
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np
import safetensors.numpy

from models.algorithms.interface import Predictor
from models.algorithms.registry import ALGORITHMS
from models.errors import ModelError
from models.fit import Fit

FORMAT = 1
_DESCRIPTION = "description.json"
_ARRAY = "$array"


def save_fit(fit: Fit) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def pack(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[path] = np.ascontiguousarray(value)
            return {_ARRAY: path}
        if is_dataclass(value):
            return {field.name: pack(getattr(value, field.name), f"{path}.{field.name}") for field in fields(value)}
        if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
            return [pack(item, f"{path}.{index}") for index, item in enumerate(value)]
        return value

    description = json.dumps({"format": FORMAT, "fit": pack(fit, "fit")})
    return safetensors.numpy.save({_DESCRIPTION: np.frombuffer(description.encode(), np.uint8), **arrays})


def load_fit(saved: bytes) -> Fit:
    arrays = safetensors.numpy.load(saved)
    description = json.loads(
        arrays[_DESCRIPTION].tobytes(), object_hook=lambda value: arrays[value[_ARRAY]] if _ARRAY in value else value
    )
    algorithm = ALGORITHMS.get(description["fit"]["algorithm"]) if description["format"] == FORMAT else None
    if algorithm is None:
        raise ModelError("model_too_new", "This model was saved by a later release of Shoal. Upgrade to use it.")

    def unpack(kind: Any, value: Any) -> Any:
        kind = algorithm.predictor if kind is Predictor else kind
        if not (isinstance(kind, type) and is_dataclass(kind)):
            return value
        kinds = get_type_hints(kind)
        return kind(**{name: unpack(kinds[name], item) for name, item in value.items()})

    fit: Fit = unpack(Fit, description["fit"])
    return fit
