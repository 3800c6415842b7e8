import pytest


@pytest.fixture(scope="module", params=["embedded", "celery"])
def has_servers(request):
    if request.param == "celery":
        # These say so where a program is missing.
        request.getfixturevalue("postgres"), request.getfixturevalue("start_redis")
    return request.param == "celery"
