"""A stand-in for a calfeed server, on loopback. Like the real one, it does not page."""

import json
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

ADMIN_TOKEN = "stand-in-calfeed-admin"
_FIELDS = ("summary", "description", "location", "dtstart", "dtend")


def _random():
    return str(uuid4())


@dataclass
class Calendar:
    name: str
    id: str = field(default_factory=_random)
    token: str = field(default_factory=_random)
    feed_token: str = field(default_factory=_random)
    password: str | None = None
    events: dict = field(default_factory=dict)


class Calfeed:
    def __init__(self):
        self.calendars = []
        self.calls = []
        self.failures = {}
        """By method: the status and body that the next such call gets instead."""
        self.replies_to_lose = 0
        """So many of the next new events are stored, and never confirmed."""

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                stand_in.calls.append((self.command, self.path))
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                login = self.headers.get("Authorization", "").partition(" ")[2]
                failure = stand_in.failures.pop(self.command, None)
                status, answer = failure or stand_in._answer(self.command, self.path, login, body)
                if status == 201 and self.path == "/events" and stand_in.replies_to_lose:
                    stand_in.replies_to_lose -= 1
                    return
                self.send_response(status)
                self.end_headers()
                self.wfile.write((answer if type(answer) is str else json.dumps(answer)).encode())

            do_POST = do_PUT = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, method, path, login, raw):
        if len(raw) > 256 * 1024:
            return 413, {"error": "payload too large"}
        body, route = json.loads(raw or "{}"), (method, *path.split("/")[1:])
        if route[:2] == ("GET", "cal"):
            return self._feed(route[2].removesuffix(".ics"), login)
        if route == ("POST", "calendars") and login == ADMIN_TOKEN:
            self.calendars.append(made := Calendar(body["name"]))
            return 201, {"id": made.id, "name": made.name, "token": made.token, **self._urls(made)}
        calendar = next((each for each in self.calendars if each.token == login), None)
        return self._manage(calendar, route, body) if calendar else (401, {"error": "unauthorized"})

    def _manage(self, calendar, route, body):
        events = calendar.events
        match route:
            case "GET", "events":
                return 200, {"events": [{"uid": uid, **event} for uid, event in events.items()]}
            case "POST", "events":
                return _store(events, _random(), body, 201)
            case "PUT", "events", uid if uid in events:
                return _store(events, uid, body, 200)
            case "DELETE", "events", uid if uid in events:
                del events[uid]
                return 200, {"deleted": True}
            case "POST", "calendars", calendar.id, "rotate-feed":
                calendar.feed_token = _random()
                return 200, {"rotated": True, **self._urls(calendar)}
            case "PUT", "calendars", calendar.id, "feed-password":
                calendar.password = body["password"]
                return 200, {"protected": bool(calendar.password)}
        return 404, {"error": "not found"}

    def _urls(self, calendar):
        url = f"{self.url}/cal/{calendar.feed_token}.ics"
        return {"subscribe_url": url, "webcal_url": url.replace("http", "webcal", 1)}

    def _feed(self, token, login):
        """Only the titles."""
        calendar = next((each for each in self.calendars if each.feed_token == token), None)
        if not calendar:
            return 404, {"error": "not found"}
        if calendar.password and b64decode(login).decode().partition(":")[2] != calendar.password:
            return 401, {"error": "unauthorized"}
        entry = "BEGIN:VEVENT\r\nSUMMARY:{summary}\r\nEND:VEVENT\r\n"
        entries = "".join(entry.format(**event) for event in calendar.events.values())
        return 200, f"BEGIN:VCALENDAR\r\n{entries}END:VCALENDAR\r\n"


def _store(events, uid, body, status):
    times = {key: datetime.fromisoformat(body[key]) for key in _FIELDS[3:] if key in body}
    has_offsets = all(moment.tzinfo for moment in times.values())
    if "uid" in body or not (body.get("summary") and "dtstart" in times and has_offsets):
        return 400, {"error": "invalid event"}
    stored = {key: f"{when.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z" for key, when in times.items()}
    events[uid] = {key: body.get(key) for key in _FIELDS} | stored
    return status, {"uid": uid}
