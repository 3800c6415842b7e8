import socket

import pytest

from tests.harness.service import problem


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
