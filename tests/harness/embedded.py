"""For tests of callers, to which the two deployments are alike."""

import pytest

embedded_only = pytest.mark.parametrize("deploy", ["embedded"], indirect=True)


def address_of(service):
    return str(service.http.base_url).rstrip("/")
