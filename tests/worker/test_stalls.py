import pytest

from worker.stalls import StallWatch


def first_stall(reports, cpu_seconds, seconds=range(5000)):
    now = 0
    watch = StallWatch(100, lambda: now)
    for now in seconds:
        if watch.is_stalled(reports(now), cpu_seconds(now)):
            return now
    return None


@pytest.mark.parametrize(
    ("reports", "cpu_seconds", "stalled_at"),
    [
        (lambda now: min(now, 50), lambda now: min(now, 50) + now / 1000, 151),
        (lambda now: 1, lambda now: now / 10, 2401),
        (lambda now: now // 90, lambda now: 0, None),
        (lambda now: now // 2000, lambda now: now, None),
    ],
    ids=["stuck", "spinning", "waiting but reporting", "in long steps"],
)
def test_when_a_process_counts_as_stalled(reports, cpu_seconds, stalled_at):
    assert first_stall(reports, cpu_seconds) == stalled_at


def test_time_that_the_watcher_slept_through_does_not_count():
    assert first_stall(lambda _: 1, lambda _: 0, [*range(50), *range(1000, 2000)]) == 1101
