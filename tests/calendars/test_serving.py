import socket
from contextlib import ExitStack, closing

import httpx
import pytest

from calendars.serving import MAX_CLIENTS, FeedServer

FEED = b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "home.ics").write_bytes(FEED)
    return tmp_path / "home.ics"


@pytest.fixture
def server(request, file):
    feeds = {"/secret.ics": file, "/unbuilt.ics": file.with_name("missing.ics")}
    password = getattr(request, "param", "")
    with closing(FeedServer(("127.0.0.1", 0), lambda: feeds, password)) as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as opened:
        yield opened


def connect(server, words=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall(words)
    return connection


def exchange(server, line):
    with connect(server, line + b" HTTP/1.1\r\nHost: x\r\n\r\n") as connection:
        return connection.makefile("rb").read()


def test_a_feed_is_sent_again_only_once_it_has_changed(client, file):
    first = client.get("/secret.ics?fresh=1")
    assert (first.content, first.headers["Content-Type"]) == (FEED, "text/calendar; charset=utf-8")
    known = {"If-None-Match": f'"other", W/{first.headers["ETag"]}'}
    assert client.get("/secret.ics", headers=known).status_code == 304
    file.write_bytes(FEED * 2)
    assert client.get("/secret.ics", headers=known).content == FEED * 2


def test_head_is_get_without_the_feed(server):
    assert exchange(server, b"HEAD /secret.ics") + FEED == exchange(server, b"GET /secret.ics")


@pytest.mark.parametrize("server", ["", "pass"], indirect=True)
def test_everything_else_gets_the_same_404(server):
    paths = b"/ /home.ics /secret /SECRET.ics /secret.ics/ /a/../secret.ics /unbuilt.ics /\xff"
    lines = [b"GET " + path for path in paths.split()] + [b"PUT /secret.ics", b"\x16\x03 nonsense"]
    (answer,) = {exchange(server, line) for line in lines}
    assert answer.startswith(b"HTTP/1.1 404")


@pytest.mark.parametrize("server", ["grün: und blau"], indirect=True)
def test_a_password_is_asked_for(client):
    assert client.get("/secret.ics").headers["WWW-Authenticate"].startswith("Basic ")
    assert client.get("/secret.ics", auth=("me", "grün")).status_code == 401
    assert client.get("/secret.ics", headers={"Authorization": "Basic a"}).status_code == 401
    assert client.get("/secret.ics", auth=("anyone", "grün: und blau")).content == FEED


def test_an_endless_request_is_cut_off(server):
    with connect(server, b"GET /" + b"a" * 17_000) as connection:
        assert connection.recv(12) == b"HTTP/1.1 404"


def test_stalled_clients_neither_lock_others_out_nor_end_a_download(server, client, file):
    file.write_bytes(FEED * 500_000)
    with client.stream("GET", "/secret.ics") as download, ExitStack() as stack:
        stalled = [stack.enter_context(connect(server)) for _ in range(3 * MAX_CLIENTS)]
        assert client.head("/secret.ics").status_code == 200
        assert stalled[0].recv(1) == b""
        assert len(download.read()) == file.stat().st_size
