"""Where a phone finds each calendar."""

import socket
from urllib.parse import urlsplit

from assistant.config.calendar import Calendar
from assistant.context import Context
from assistant.publishing.pushing import Pushing
from assistant.publishing.tokens import filename
from assistant.schedule.event_index import DEFAULT_CALENDAR, calendar_of

_EVERY_INTERFACE = ("0.0.0.0", "::")


def calendar_names(context: Context) -> list[str]:
    """Also those whose notes the daemon has not read yet."""
    folder, vault = context.settings.paths.calendars, context.vault
    notes = vault.notes(folder) if vault.root.is_dir() else []
    names = {*context.ledger.events.revisions(), *(calendar_of(context, note) for note in notes)}
    return [DEFAULT_CALENDAR, *sorted(names - {DEFAULT_CALENDAR})]


def addresses(context: Context, name: str) -> list[str]:
    """Two if the calendar is both served and on calfeed, none if the settings give none."""
    calendar = context.settings.calendar
    found = [f"{base}/{filename(context.ledger, name)}"] if (base := _base(calendar)) else []
    return [*found, Pushing(context).calfeed_address(name)] if calendar.calfeed_url else found


def why_none(calendar: Calendar) -> str:
    if calendar.push_command:
        return "Set calendar.public_url to the address of the folder that push_command fills."
    return "The feeds are neither served nor pushed. Run `assistant setup feed`."


def served_at(serve: str, this_machine: str) -> str:
    address = urlsplit(f"//{serve}")
    is_everywhere = address.hostname in _EVERY_INTERFACE
    return f"http://{this_machine}:{address.port}" if is_everywhere else f"http://{serve}"


def _base(calendar: Calendar) -> str | None:
    if calendar.public_url and (calendar.serve or calendar.webdav_url or calendar.push_command):
        return calendar.public_url
    if calendar.serve:
        return served_at(calendar.serve, socket.gethostname())
    if calendar.webdav_url:
        url = urlsplit(calendar.webdav_url)
        return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
    return None
