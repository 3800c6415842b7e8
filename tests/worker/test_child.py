import errno
import io

import pytest

from store.records import Claim
from worker import child


@pytest.mark.parametrize(("number", "code"), [(errno.ENOSPC, "disk_full"), (errno.EIO, "training_failed")])
def test_a_full_temporary_folder_is_named_as_the_cause_and_does_not_end_the_start(number, code, monkeypatch):
    def fail(*_):
        raise OSError(number, "")

    monkeypatch.setattr("models.training.warm_up", fail)
    monkeypatch.setattr("os.nice", lambda _: None)
    child._prepare_to_train()
    outcome = child._attempt(fail, Claim(1, 1, "job_1"), io.StringIO())
    assert (outcome["refusal"], outcome["error"]["code"]) == (None, code)
