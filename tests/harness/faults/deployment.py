"""A deployment with servers of its own, whose processes are started again when they end."""

import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx
import psutil

from cli.settings import sqlite_address
from store.database import Database
from tests.harness.faults.traps import Traps, is_gone
from tests.harness.servers import free_port, spawn_redis, stopped_postgres
from tests.harness.service import SHOAL, Service, environment

SERVERS = "postgres", "redis"
_IDLE_SECONDS = 120
_PATIENCE_WITH_WORK = 15


@contextmanager
def deployed(folder, workers, log=2, **settings):
    """With no Celery workers, it is the embedded default. Shoal's own processes start at the first wait."""
    with ExitStack() as stack:
        deployment = Deployment(folder, log, settings)
        postgres = stack.enter_context(stopped_postgres()) if workers else None
        stack.callback(deployment.destroy)
        deployment.prepare(postgres, workers)
        yield deployment


class Deployment(Service):
    def __init__(self, folder, log, settings):
        super().__init__(folder, log=log, **settings)
        self.traps = Traps(folder / "traps")
        self.processes, self._spawners = {}, {}
        self.postgres = self.database = None
        self.kept_down = set()

    def prepare(self, postgres, workers):
        if postgres:
            self.postgres, port = postgres, free_port()
            self._spawners |= {"postgres": postgres.spawn, "redis": partial(spawn_redis, port)}
            self.wait(postgres.is_up, "Postgres")
            self.settings |= {"database_url": postgres.new_database(), "broker_url": f"redis://127.0.0.1:{port}/0"}
        self.settings["data_dir"].mkdir()
        file = self.settings["data_dir"] / "shoal.db"
        self.database = Database(self.settings.get("database_url") or sqlite_address(file))
        self._spawners["api"] = partial(self._spawn, "serve")
        self._spawners |= {f"worker {number}": partial(self._spawn, "worker") for number in range(workers)}

    def start(self):
        self.kept_down.clear()
        self.wait(self._is_healthy, "the service")

    def stop(self):
        """Stops Shoal's own processes gracefully."""
        names = self._spawners.keys() - SERVERS
        self.kept_down |= names
        for name in names:
            self.processes[name].terminate()
        self.wait(lambda: all(self.processes[name].poll() is not None for name in names), "the service to stop")

    def destroy(self):
        for name, process in self.processes.items():
            if name == "postgres" and process.poll() is None:
                # Unlike a kill, this frees its shared memory.
                send(family(psutil.Process(process.pid)), signal.SIGCONT)
                process.send_signal(signal.SIGQUIT)
            else:
                process.kill()
            process.wait()
        send(self.traps.living_processes(), signal.SIGKILL)
        self.http.close()
        if self.database:
            self.database.close()

    def running(self, role):
        """`role` is api, worker, job, postgres or redis. The embedded API is its own worker."""
        if role == "job":
            return [child for worker in self.running("worker") for child in family(worker)[1:] if not is_gone(child)]
        role = "api" if role == "worker" and not self.postgres else role
        named = [process for name, process in self.processes.items() if name.startswith(role)]
        return [psutil.Process(process.pid) for process in named if process.poll() is None]

    def name_of(self, pid):
        return next((name for name, process in self.processes.items() if process.pid == pid), None)

    def wait(self, condition, what, pause=0.05):
        """Time in which a process computes, or waits for a core, counts for little."""
        idle = 0
        while True:
            self._keep_up()
            if result := condition():
                return result
            if (idle := idle + pause / (_PATIENCE_WITH_WORK if self._is_busy() else 1)) > _IDLE_SECONDS:
                raise TimeoutError(f"The deployment is idle, and still waits for {what}")
            time.sleep(pause)

    def held(self, trap):
        """The process in the trap, once there is one."""
        return psutil.Process(self.wait(lambda: trap.pid, "a process to spring the trap"))

    def job_when(self, job, condition):
        def current():
            now = self.get(f"/jobs/{job['id']}")
            assert condition(now) or not now["finished_at"], now
            return condition(now) and now

        return self.wait(current, "the job", 0.1)

    def _keep_up(self):
        for name, spawn in self._spawners.items():
            is_down = name not in self.processes or self.processes[name].poll() is not None
            if is_down and name not in self.kept_down and (name in SERVERS or self._has_database()):
                self.processes[name] = spawn()

    def _has_database(self):
        return not self.postgres or self.postgres.is_up()

    def _is_busy(self):
        with suppress(psutil.Error):
            return any(process.status() == psutil.STATUS_RUNNING for process in self.traps.living_processes())
        return True

    def _is_healthy(self):
        with suppress(httpx.TransportError):
            return self.http.get("/health").is_success

    def _spawn(self, name):
        variables = environment(**self.settings) | self.traps.environment
        return subprocess.Popen([SHOAL, name], env=variables, cwd=self._folder, stdout=self._log, stderr=self._log)


def family(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
