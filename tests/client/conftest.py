import pytest

from shoal_client import Shoal
from tests.harness.embedded import address_of


@pytest.fixture
def shoal(service):
    with Shoal(address_of(service)) as client:
        yield client


@pytest.fixture
def pauses(monkeypatch):
    """The client's sleeps, which take no time."""
    slept = []
    monkeypatch.setattr("shoal_client.transport.time", type("Clock", (), {"sleep": slept.append}))
    return slept
