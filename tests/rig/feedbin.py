"""Feedbin on loopback, written from its API's documentation (github.com/feedbin/feedbin-api)."""

import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

USERNAME, PASSWORD = "me@example.org", "dummy-feedbin-pässword"
_LOGIN = "Basic " + b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()


class Feedbin:
    def __init__(self):
        self.unread: set[int] = set()
        self.broken_methods: set[str] = set()
        self._subscriptions, self._entries = [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.feedbin = self
        url = f"http://127.0.0.1:{self._server.server_port}/v2"
        self.settings = {"feedbin_username": USERNAME, "feedbin_url": url}

    def subscribe(self, title, feed_url):
        feed_id = len(self._subscriptions) + 1
        self._subscriptions.append(
            {"id": 500 + feed_id, "feed_id": feed_id, "title": title, "feed_url": feed_url}
        )
        return feed_id

    def publish(self, feed_id, title, content, url=None):
        id = 1000 + len(self._entries)
        self._entries[id] = {
            "id": id,
            "feed_id": feed_id,
            "title": title,
            "url": url,
            "content": content,
            "author": None,
            "summary": None,
            "published": "2027-01-12T01:00:19.000000Z",
        }
        self.unread.add(id)
        return id

    def answer(self, method, path, headers, body):
        if headers["Authorization"] != _LOGIN:
            return 401, None
        if method in self.broken_methods:
            return 503, None
        address = urlsplit(path)
        match method, address.path:
            case "GET", "/v2/subscriptions.json":
                return 200, self._subscriptions
            case "GET", "/v2/unread_entries.json":
                return 200, sorted(self.unread)
            case "GET", "/v2/entries.json":
                ids = parse_qs(address.query)["ids"][0].split(",")
                return (200, [self._entries[int(i)] for i in ids]) if len(ids) <= 100 else (400, 0)
            case "DELETE", "/v2/unread_entries.json":
                if headers["Content-Type"] != "application/json; charset=utf-8":
                    return 415, None
                if len(ids := json.loads(body)["unread_entries"]) > 1000:
                    return 400, None
                self.unread -= set(ids)
                return 200, ids
        return 404, None

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, answer = self.server.feedbin.answer(self.command, self.path, self.headers, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_DELETE = do_GET

    def log_message(self, *_):
        pass
