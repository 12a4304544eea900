"""A web site on loopback, with a search endpoint that answers like SearXNG and like Brave."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Visit:
    path: str
    """With its query."""
    headers: dict[str, str]
    """With lower-case names."""


class Site:
    def __init__(self, tls=None):
        self.visits: list[Visit] = []
        self._routes, self._titles = {}, {}
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        self.serve("/search", self._results, "application/json")

    @property
    def settings(self):
        """The table `web`."""
        return {"search_url": self.url, "allow_hosts": [f"127.0.0.1:{self.port}"]}

    @property
    def paths(self):
        return [visit.path for visit in self.visits if not visit.path.startswith("/search")]

    @property
    def queries(self):
        return [q for v in self.visits for q in parse_qs(urlsplit(v.path).query).get("q", ())]

    def serve(self, path, body=b"", media_type="text/html", status=200, **headers):
        """`body` is bytes, or a function that yields them. Returns the address."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self._routes[path] = (status, {"Content-Type": media_type, **headers}, body)
        return self.url + path

    def page(self, path, title, html, *, listed=True):
        """A listed page is a result of every search."""
        if listed:
            self._titles[path] = title
        body = f"<html><head><title>{title}</title></head><body><article><p>{html}</p></article>"
        return self.serve(path, body.encode(), "text/html; charset=utf-8")

    def redirect(self, path, target, **headers):
        return self.serve(path, status=302, Location=target, **headers)

    def endless(self, path, chunk=b"x" * 65536, pause=0):
        def chunks():
            while not self._closed.wait(pause):
                yield chunk

        return self.serve(path, chunks)

    def _results(self):
        hits = [
            {
                "url": self.url + path,
                "title": title,
                "content": "About it.",
                "description": "On it.",
            }
            for path, title in self._titles.items()
        ]
        yield json.dumps({"results": hits, "web": {"results": hits}}).encode()

    def answer(self, visit):
        self.visits.append(visit)
        return self._routes.get(urlsplit(visit.path).path, (404, {}, b""))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        visit = Visit(self.path, {name.lower(): value for name, value in self.headers.items()})
        status, headers, body = self.server.site.answer(visit)
        with suppress(OSError):  # Clients hang up on what is too large.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass
