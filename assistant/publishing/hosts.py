"""The outside host that the settings name. All that reaches it runs apart."""

from dataclasses import asdict
from urllib.parse import unquote, urlsplit

from assistant.apart import apart
from assistant.config.environment import child_environment
from assistant.context import Context
from assistant.domain.errors import Unavailable
from assistant.schedule.feeds import feed_file
from calendars.pushing.calfeed import Calfeed
from calendars.pushing.command import Command
from calendars.pushing.webdav import WebDav


class FileHost:
    def __init__(self, context: Context, store: WebDav | Command, fix: str) -> None:
        self._home, self._store, self.fix = context.home, store, fix

    def put(self, name: str, filename: str) -> None:
        apart(self._store.put, filename, feed_file(self._home, name))

    def remove(self, filename: str) -> None:
        apart(self._store.remove, filename)


class CalfeedHost:
    """It makes addresses of its own. Ours only tell when one must be rotated."""

    fix = (
        "Check calendar.calfeed_url, and that CALFEED_TOKEN is the administrator token."
        " If the server has lost a calendar, `assistant feed --rotate NAME` makes it anew."
    )

    def __init__(self, context: Context, server: str) -> None:
        self._context, self._marks, self._server = context, context.ledger.marks, server

    def put(self, name: str, filename: str) -> None:
        calendar, key = self.calendar(name, filename), f"calfeed-uids:{name}"
        self._protect(calendar)  # before any event is there to be read
        feed, zone = feed_file(self._context.home, name), self._context.settings.zone
        self._marks.set(key, {**apart(calendar.mirror, feed, zone, self._marks.get(key) or {})})

    def remove(self, filename: str) -> None:
        """The old address ends when `calendar` meets the new file name."""

    def calendar(self, name: str, filename: str) -> Calfeed:
        key = f"calfeed:{self._server} {name}"
        made_for, fields = self._marks.get(key) or ("", {})
        if made_for == filename:
            return Calfeed(**fields)
        calendar = (fields and apart(Calfeed(**fields).rotated)) or self._create(name)
        self._marks.set(key, [filename, asdict(calendar)])
        return calendar

    def _protect(self, calendar: Calfeed) -> None:
        key, password = f"calfeed-locked:{calendar.id}", self._context.secrets.get("FEED_PASSWORD")
        if password or self._marks.get(key):
            self._marks.set(key, True)  # it may arrive though the reply does not
            apart(calendar.protect, password or None)
            self._marks.set(key, bool(password))

    def _create(self, name: str) -> Calfeed:
        if not (token := self._context.secrets.get("CALFEED_TOKEN")):
            raise Unavailable("There is no token.", fix="Put CALFEED_TOKEN in secrets.env.")
        return apart(Calfeed.create, self._server, token, name)


def webdav_login(context: Context) -> tuple[str, str] | None:
    calendar = context.settings.calendar
    url = urlsplit(calendar.webdav_url or "")
    password = context.secrets.get("WEBDAV_PASSWORD") or unquote(url.password or "")
    return (calendar.webdav_username or unquote(url.username or ""), password) if password else None


def host_of(context: Context) -> FileHost | CalfeedHost:
    calendar = context.settings.calendar
    if calendar.calfeed_url:
        return CalfeedHost(context, calendar.calfeed_url)
    if calendar.push_command:
        command = Command(calendar.push_command, child_environment())
        return FileHost(context, command, "Check calendar.push_command and the network.")
    assert calendar.webdav_url
    server = WebDav(calendar.webdav_url, webdav_login(context))
    fix = "Check the network, calendar.webdav_url, webdav_username and WEBDAV_PASSWORD."
    return FileHost(context, server, fix)
