import socket

import pytest

from tests.harness.service import Service, problem


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80", "a@localhost"])
def test_a_foreign_host_is_refused(service, host):
    problem(service.http.get("/corpora", headers={"Host": host}), 400, "foreign_host")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "[::1]:8000", "127.0.0.1"])
def test_loopback_names_are_served(service, host):
    assert service.http.get("/corpora", headers={"Host": host, "Origin": f"http://{host}"}).is_success


@pytest.mark.parametrize("origin", ["https://evil.example", "null", "http://127.0.0.1:1", ""])
def test_a_form_from_a_foreign_page_stores_nothing(service, origin):
    response = service.http.post(
        "/corpora", files={"file": ("a.txt", b"one text\nanother")}, headers={"Origin": origin}
    )
    problem(response, 403, "foreign_origin")
    assert service.get("/corpora")["items"] == []


def test_an_oversized_body_is_refused_before_it_is_sent(service):
    with socket.create_connection(("127.0.0.1", service.settings["port"]), timeout=30) as connection:
        connection.sendall(b"POST /corpora HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n")
        head = connection.recv(4096)
    assert head.startswith(b"HTTP/1.1 413")
    assert b"application/problem+json" in head


def test_with_a_key_every_route_but_health_and_docs_needs_it(tmp_path):
    with Service(tmp_path, api_key="sésame", allowed_hosts="shoal.example") as service:
        paths = service.get("/openapi.json")["paths"]
        routes = [(method, path) for path in paths for method in paths[path] if path != "/health"]
        assert len(routes) > 20
        for method, path in routes:
            for headers in {}, {"Authorization": "Bearer wrong"}:
                problem(service.http.request(method, path, headers=headers), 401, "unauthorized")
        key = {"Authorization": "Bearer sésame".encode()}
        assert service.http.get("/corpora", headers=key | {"Host": "shoal.example"}).is_success
        problem(service.http.get("/corpora", headers=key | {"Host": "other.example"}), 400, "foreign_host")
