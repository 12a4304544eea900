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
        context, key = self._context, f"calfeed-uids:{name}"
        feed, password = feed_file(context.home, name), context.secrets.get("FEED_PASSWORD")
        mirror, uids = self.calendar(name, filename).mirror, self._marks.get(key) or {}
        self._marks.set(key, {**apart(mirror, feed, context.settings.zone, uids, password)})

    def remove(self, filename: str) -> None:
        """The old address ends when `calendar` meets the new file name."""

    def calendar(self, name: str, filename: str) -> Calfeed:
        key = f"calfeed:{self._server} {name}"
        made_for, fields = self._marks.get(key) or (None, None)
        if made_for == filename:
            return Calfeed(**fields)
        calendar = (fields and apart(Calfeed(**fields).rotated)) or self._create(name)
        self._marks.set(key, [filename, asdict(calendar)])
        return calendar

    def _create(self, name: str) -> Calfeed:
        if not (token := self._context.secrets.get("CALFEED_TOKEN")):
            raise Unavailable("There is no token.", fix="Put CALFEED_TOKEN in secrets.env.")
        return apart(Calfeed.create, self._server, token, name)


def host_of(context: Context) -> FileHost | CalfeedHost:
    calendar = context.settings.calendar
    if calendar.calfeed_url:
        return CalfeedHost(context, calendar.calfeed_url)
    if calendar.push_command:
        command = Command(calendar.push_command, child_environment())
        return FileHost(context, command, "Check calendar.push_command and the network.")
    assert calendar.webdav_url
    user = calendar.webdav_username or unquote(urlsplit(calendar.webdav_url).username or "")
    password = context.secrets.get("WEBDAV_PASSWORD")
    server = WebDav(calendar.webdav_url, (user, password) if password else None)
    fix = "Check the network, calendar.webdav_url, webdav_username and WEBDAV_PASSWORD."
    return FileHost(context, server, fix)
