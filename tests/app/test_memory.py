import weakref
from types import SimpleNamespace

import numpy as np

from app import memory


def test_what_came_of_an_earlier_version_is_let_go():
    @memory.remembered(8, memory.LAYER)
    def worked_out(result):
        return np.zeros(1)

    def kept(model_id, version):
        return weakref.ref(worked_out(SimpleNamespace(model=SimpleNamespace(id=model_id, corpus_version=version))))

    first, other, second = kept("a", 1), kept("b", 1), kept("a", 2)
    assert first() is None
    assert other() is kept("b", 1)() is not None
    assert second() is kept("a", 2)() is not None
