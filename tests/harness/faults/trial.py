"""Strikes a deployment with faults while a client works, lets it settle, and audits it."""

import random
import signal
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from alembic import command
from sqlalchemy import select

from migrations.upgrade import alembic_config
from store import corpora
from store import tables as t
from tests.harness.corpora import subject_texts
from tests.harness.faults import audit
from tests.harness.faults.client import UPLOADED, Client, Ledger
from tests.harness.faults.deployment import family, send
from tests.harness.faults.plan import AIMS
from tests.harness.faults.traps import is_gone
from tests.harness.rows import LAYOUT

SETTINGS = {"lease_seconds": 2, "checkpoint_seconds": 0.05}


@dataclass
class Report:
    landed: list = field(default_factory=list)
    """The phase, victim and kind of each fault."""
    counts: Counter = field(default_factory=Counter)
    breaches: dict = field(default_factory=dict)


class Trial:
    def __init__(self, deployment, seed, neural_share=0):
        self._deployment, self._draw = deployment, random.Random(seed)
        self._ledger, self._partial, self._report = Ledger(), [], Report()
        self._client = Client(deployment, self._ledger, seed, neural_share)

    def run(self, faults, tell=lambda fault: None):
        self._start_from_the_first_release()
        with closing(self._client):
            trap = None
            for fault, following in zip(faults, [*faults[1:], None], strict=True):
                trap, holder = self._catch(fault, trap)
                # Or another process would finish the migration meanwhile.
                ahead = self._set(following) if following and following.phase == "migration" else None
                self._strike(fault, trap, holder)
                trap = ahead
                tell(fault)
            self._deployment.start()
            stuck = list(audit.eventually(self._deployment, self._is_idle, "every job to end"))
        return self._audit(stuck)

    def _start_from_the_first_release(self):
        database, texts = self._deployment.database, subject_texts(UPLOADED)[0]
        with database.write() as connection:
            command.upgrade(alembic_config(connection), "0001")
            key = corpora.start_loading(connection, t.DEFAULT_WORKSPACE, "earlier", LAYOUT, None)
        corpora.load(database, key, [[(f"d{row}", None, None, text, {}, None) for row, text in enumerate(texts)]])
        with database.write() as connection:
            corpora.finish_loading(connection, key, 1)
            self._ledger.texts[connection.scalar(select(t.corpora.c.id))] = texts

    def _set(self, fault):
        return self._deployment.traps.set(fault.phase, fault.skip)

    def _catch(self, fault, trap):
        """A sprung trap, and the process that stands in it."""

        def holder():
            if not trap.pid and (action := AIMS[fault.phase].action) and self._is_idle():
                self._client.begin(action)
                self._client.begin()
            return trap.pid

        while True:
            trap = trap or self._set(fault)
            pid = self._deployment.wait(holder, f"a process to reach {fault.phase}", 0.1)
            if fault.phase != "migration":
                self._partial += audit.partial_corpora(self._deployment)
                self._client.begin()
            # An earlier fault may have cost it its job, and so its life.
            if held := [each for each in self._deployment.traps.living_processes() if each.pid == pid]:
                return trap, held[0]
            trap = trap.release()

    def _strike(self, fault, trap, holder):
        deployment, victim = self._deployment, self._victim(fault.victim, holder)
        name = deployment.name_of(victim.pid) or "job"
        struck = [victim]
        if name == "postgres" and fault.kind != "restart":
            # It has a process for each connection, and must start no more.
            victim.suspend()
            struck = family(victim)
        # Postgres takes SIGTERM to mean "once the clients have left".
        graceful = signal.SIGINT if name == "postgres" else signal.SIGTERM
        send(struck, {"kill": signal.SIGKILL, "restart": graceful}.get(fault.kind, signal.SIGSTOP))
        trap.release()
        self._report.landed.append((fault.phase, name.split()[0], fault.kind))
        deployment.kept_down.add(name)
        time.sleep(fault.leases * SETTINGS["lease_seconds"])
        if fault.kind.endswith("freeze"):
            send(struck, signal.SIGCONT)
        else:
            deployment.wait(lambda: all(map(is_gone, struck)), f"{name} to end")
        deployment.kept_down.clear()

    def _victim(self, role, holder):
        """The process in the trap, or its parent, if that has the role."""
        if role == "holder":
            return holder
        running = self._deployment.wait(lambda: self._deployment.running(role), f"a process of the role {role}")
        return self._draw.choice([each for each in running if holder in family(each)] or running)

    def _is_idle(self):
        return self._client.is_idle and not audit.unfinished_jobs(self._deployment)

    def _audit(self, stuck):
        deployment, ledger, report = self._deployment, self._ledger, self._report
        jobs = deployment.all_pages("/jobs", limit=1000)
        report.counts += ledger.counts + Counter(
            job["error"]["code"] if job["error"] else job["status"] for job in jobs
        )
        report.counts["repeated"] = sum(job["attempt"] > 1 for job in jobs)
        checks = {
            "Corpora or additions lost or doubled": audit.documents(deployment, ledger),
            "Partial corpora seen": self._partial,
            "Jobs lost, stuck or wrongly ended": [*stuck, *audit.endings(jobs, ledger)],
            "Results missing or published twice": audit.results(deployment, jobs, ledger),
            "Models that are not whole": audit.whole_models(deployment, jobs, ledger),
            "Wrong answers, such as a 500": ledger.wrong_answers,
            "Leftovers not collected": audit.leftovers(deployment),
            "Orphan processes": audit.orphans(deployment),
        }
        report.breaches = {name: list(found) for name, found in checks.items()}
        return report
