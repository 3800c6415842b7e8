"""The saved form of a fit: one safetensors file of its arrays, one of which is the JSON of everything else.

The names of the dataclasses' fields are the format. A new one needs a default that means "as before", and
changing one needs a new FORMAT and a reader for the old.
"""

import json
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import safetensors.numpy

from models.algorithms.registry import ALGORITHMS
from models.errors import ModelError
from models.fitted.fit import Fit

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
        if isinstance(value, list) and value and (isinstance(value[0], np.ndarray) or is_dataclass(value[0])):
            return [pack(item, f"{path}.{index}") for index, item in enumerate(value)]
        return value

    description = json.dumps({"format": FORMAT, "fit": pack(fit, "fit")})
    return safetensors.numpy.save({_DESCRIPTION: np.frombuffer(description.encode(), np.uint8), **arrays})


def load_fit(saved: bytes) -> Fit:
    arrays = safetensors.numpy.load(saved)
    description = json.loads(
        arrays[_DESCRIPTION].tobytes(), object_hook=lambda value: arrays[value[_ARRAY]] if _ARRAY in value else value
    )
    if description["format"] != FORMAT or description["fit"]["algorithm"] not in ALGORITHMS:
        raise ModelError("model_too_new", "This model was saved by a later release of Shoal. Upgrade to use it.")
    fit: Fit = _unpack(Fit, description["fit"])
    return fit


def _unpack(kind: Any, value: Any) -> Any:
    if get_origin(kind) is list and is_dataclass(item_kind := get_args(kind)[0]):
        return [_unpack(item_kind, item) for item in value]
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return value
    kinds = get_type_hints(kind)
    if kind is Fit:
        algorithm, names = ALGORITHMS[value["algorithm"]], value["predictor"].keys()
        choices = algorithm.predictor, *algorithm.other_predictors
        kinds["predictor"] = next(each for each in choices if names <= get_type_hints(each).keys())
    return kind(**{name: _unpack(kinds[name], item) for name, item in value.items()})
