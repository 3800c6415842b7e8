"""A short run of `python -m benchmarks.faults`: one fault in each phase."""

from tests.harness.faults.deployment import deployed
from tests.harness.faults.plan import AIMS, plan
from tests.harness.faults.trial import SETTINGS, Trial

# It has each kind of fault, and each kind of victim.
SEED = 283


def test_seeded_faults_break_no_promise(has_servers, tmp_path):
    with deployed(tmp_path, workers=2 * has_servers, **SETTINGS) as deployment:
        report = Trial(deployment, SEED).run(plan(len(AIMS), SEED, has_servers))
    assert {name: found for name, found in report.breaches.items() if found} == {}
    assert {phase for phase, *_ in report.landed} == set(AIMS)
    assert all(report.counts[each] for each in ("upload", "add", "retrain", "succeeded"))
