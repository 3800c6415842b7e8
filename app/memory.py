"""What the API keeps of models between requests.

Each thing is kept under the versions of what it came from, so none goes stale, whichever process makes a change.
"""

from collections.abc import Callable, Hashable
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

Function = TypeVar("Function", bound=Callable[..., Any])
# Columns of a model's row: an id, and then its versions.
FIT = ("fit_id",)
ASSIGNMENTS = "fit_id", "fit_version", "corpus_version"
LAYER = "id", "corpus_version"
EVERYTHING = "id", "fit_version", "corpus_version"
_remembering: list[Any] = []


def remembered(count: int, until_change_of: tuple[str, ...]) -> Callable[[Function], Function]:
    """For a function of a `Result` and hashable arguments. Requests that come together wait for one computation."""

    def key(result: Any, *arguments: Hashable) -> Hashable:
        owner, *versions = (getattr(result.model, column) for column in until_change_of)
        return owner, tuple(versions), arguments

    def decorate(function: Function) -> Function:
        _remembering.append(cached(_Latest(count), key, condition=Condition())(function))
        return cast(Function, _remembering[-1])

    return decorate


class _Latest(LRUCache[Any, Any]):
    """Versions only rise, so nobody will ask again for what came of an earlier one."""

    def __setitem__(self, key: Any, value: Any) -> None:
        for stale in [other for other in self if other[0] == key[0] and other[1] < key[1]]:
            del self[stale]
        super().__setitem__(key, value)


def forget() -> None:
    """After a deletion, so that what was deleted leaves memory too."""
    for function in _remembering:
        function.cache_clear()
