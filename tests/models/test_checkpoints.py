import pytest

from models.checkpoints import Shelf, kept_on
from models.encoders import encoder
from models.fitted.saved import save_fit
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import subject_texts

TEXTS = subject_texts(60)[0]


def attempt(options, saved, dies_at=None):
    """The training, or None if it died, and how often it reported progress."""
    reports = []

    def progress(stage, done):
        reports.append(stage)
        if (stage, reports.count(stage)) == dies_at:
            raise InterruptedError

    with kept_on(Shelf(saved.__setitem__, lambda name: saved.get(name, b""), seconds=0)):
        try:
            return train(TEXTS, options, progress=progress), reports
        except InterruptedError:
            return None, reports


@pytest.mark.parametrize(
    ("algorithm", "params", "stage", "share"),
    [
        ("nvtc", {"steps": 10}, "encode", 0.6),
        ("nvtc", {"steps": 10}, "train", 0.6),
        ("vade", {"steps": 6}, "train", 0.9),
        ("lck_nfc", {"steps": 6}, "train", 0.9),
    ],
)
def test_a_second_attempt_skips_what_was_done_and_ends_alike(monkeypatch, hub_model, algorithm, params, stage, share):
    monkeypatch.setattr(encoder, "_TEXTS_PER_ROUND", 8)
    options = TrainingOptions(
        k=3, algorithm=algorithm, params=params, encoder=hub_model() if stage == "encode" else "none"
    )
    whole, reports = attempt(options, {})
    saved, step = {}, int(share * reports.count(stage))
    assert attempt(options, saved, dies_at=(stage, step))[0] is None
    resumed, later_reports = attempt(options, saved)
    assert later_reports.count(stage) <= reports.count(stage) - step + 2
    assert (save_fit(resumed.fit), resumed.trained.history) == (save_fit(whole.fit), whole.trained.history)
    assert save_fit(whole.fit) == save_fit(train(TEXTS, options).fit)
