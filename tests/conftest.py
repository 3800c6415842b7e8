import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import settings

from migrations.upgrade import upgrade
from models.encoders.choice import ENGLISH_ENCODER
from models.encoders.encoder import load_encoder
from models.errors import ModelError
from store.database import Database
from tests.harness.corpora import LABELLED, read_labelled
from tests.harness.servers import postgres_programs, running_postgres, running_redis
from tests.harness.service import Service

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# Processes take groups in this order: the slow and the waiting first, so that none is left with a long one at the end.
_SLOWEST_FIRST = "worker", "page", "cli", "test_", "migrations", "app/test_", "models/test_", "models", "benchmarks", ""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a running service stay in one process."""

    def shared_deployment(item):
        is_shared = {"deploy", "shared_service"}.issubset(item.fixturenames)
        return item.callspec.params["deploy"] if is_shared else None

    def turn(item):
        path = item.nodeid.removeprefix("tests/")
        return not shared_deployment(item), [path.startswith(start) for start in _SLOWEST_FIRST].index(True)

    for item in items:
        together = item.path.parent if item.path.parent.name == "page" else item.path
        item.add_marker(pytest.mark.xdist_group(shared_deployment(item) or f"{together.parent.name}/{together.name}"))
    items.sort(key=turn)


@pytest.fixture(scope="session", autouse=True)
def _services_start_cold():
    """Most of them train once or never. Those that many tests share ask for the warm-up."""
    Service.warms_up = False


def require(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


@pytest.fixture(scope="session")
def postgres():
    require(postgres_programs(), "Postgres (initdb)")
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def start_redis():
    require(shutil.which("redis-server"), "Redis (redis-server)")
    return running_redis


@pytest.fixture(scope="session")
def labelled():
    require(LABELLED.is_dir(), "The folder of labelled corpora (../shared/data)")
    return lambda name: read_labelled(LABELLED / f"{name}.jsonl.xz")


@pytest.fixture(scope="session")
def hub_model():
    """Fetches a model by name, and returns the name."""

    def fetch(name=ENGLISH_ENCODER):
        try:
            load_encoder(name)
        except ModelError:
            require(False, f"The hub model {name}")
        return name

    return fetch


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/shoal.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    upgrade(opened)
    yield opened
    opened.close()


@pytest.fixture(scope="session", params=["embedded", "celery"])
def deploy(request, tmp_path_factory):
    """Starts a whole new deployment of each kind."""
    if request.param == "celery":
        postgres, start_redis = request.getfixturevalue("postgres"), request.getfixturevalue("start_redis")

    @contextmanager
    def start(**settings):
        with ExitStack() as stack:
            if request.param == "celery":
                settings |= {"database_url": postgres.new_database(), "broker_url": stack.enter_context(start_redis())}
            yield stack.enter_context(Service(tmp_path_factory.mktemp("service"), **settings))

    return start


@pytest.fixture(scope="session")
def shared_service(deploy):
    with deploy(warms_up=True) as started:
        yield started


@pytest.fixture
def service(shared_service):
    """A running deployment with no corpus."""
    yield shared_service
    shared_service.clear()
