import pytest
from playwright.sync_api import expect

from tests.conftest import require
from tests.harness.browser import chromium_program, open_tab, running_browser
from tests.harness.corpora import EXAMPLE
from tests.harness.service import Service, checked

_PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=_PATIENCE_MILLISECONDS)


# Playwright runs an event loop in this thread, which must be gone before other tests start theirs.
@pytest.fixture(scope="package")
def browser():
    require(chromium_program(), "Chromium (chromium)")
    with running_browser() as started:
        yield started


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("page"), warms_up=True) as started:
        yield started


@pytest.fixture
def page(browser, site):
    """A test fails if anything is left in its `faults`."""
    with open_tab(browser, base_url=str(site.http.base_url)) as tab:
        tab.set_default_timeout(_PATIENCE_MILLISECONDS)
        yield tab
        assert tab.faults == []


@pytest.fixture
def tickets(site):
    """The id of a trained corpus of the example's eight subjects."""
    options = {"k": 8, "encoder": "none", "algorithm": "mixture"}
    created = checked(site.http.post("/corpora", files={"file": ("tickets.csv", EXAMPLE.read_bytes())}, data=options))
    site.succeeded(created["job"])
    return created["corpus"]["id"]
