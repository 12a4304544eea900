"""Where a phone finds each calendar."""

import ipaddress
import socket
from urllib.parse import urlsplit

from assistant.config.calendar import Calendar
from assistant.context import Context
from assistant.publishing.pushing import Pushing
from assistant.publishing.tokens import filename
from assistant.schedule.event_index import DEFAULT_CALENDAR, calendar_of

GO_PUBLIC = "Set calendar.public_url to an https address, or push: see docs/calendars.md."

_HOME_NAMES = (".local", ".lan", ".internal", ".home.arpa", ".fritz.box")
_EVERY_INTERFACE = ("0.0.0.0", "::")


def calendar_names(context: Context) -> list[str]:
    """Also those whose notes the daemon has not read yet."""
    folder, vault = context.settings.paths.calendars, context.vault
    notes = vault.notes(folder) if vault.root.is_dir() else []
    names = {*context.ledger.events.revisions(), *(calendar_of(context, note) for note in notes)}
    return [DEFAULT_CALENDAR, *sorted(names - {DEFAULT_CALENDAR})]


def addresses(context: Context, name: str) -> list[str]:
    """One for each place that has the feed. `why_none` explains an empty list."""
    calendar = context.settings.calendar
    found = [f"{base}/{filename(context.ledger, name)}" for base in _bases(calendar)]
    return [*found, Pushing(context).calfeed_address(name)] if calendar.calfeed_url else found


def why_none(calendar: Calendar) -> str:
    if calendar.push_command:
        return "Set calendar.public_url to the address of the folder that push_command fills."
    return "The feeds are neither served nor pushed. Run `assistant setup feed`."


def doubt_about(url: str) -> str:
    """Why a phone may not be able to use this address, if there is a reason."""
    host = urlsplit(url).hostname or ""
    try:
        number = ipaddress.ip_address(host)
        is_here, is_near = number.is_loopback, not number.is_global
    except ValueError:
        is_here, is_near = host == "localhost", "." not in host or host.endswith(_HOME_NAMES)
    if is_here:
        return f"No phone could reach the feed: {host} is only this machine."
    if is_near:
        return f"A phone reaches {host} only from the same network, and Google and Outlook never."
    return "" if url.startswith("https:") else f"{host} sends your calendar unencrypted."


def served_at(serve: str, this_machine: str) -> str:
    address = urlsplit(f"//{serve}")
    is_everywhere = address.hostname in _EVERY_INTERFACE
    return f"http://{this_machine}:{address.port}" if is_everywhere else f"http://{serve}"


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _bases(calendar: Calendar) -> list[str]:
    if calendar.public_url and (calendar.serve or calendar.webdav_url or calendar.push_command):
        return [calendar.public_url]
    served = [served_at(calendar.serve, socket.gethostname())] if calendar.serve else []
    return [*served, without_login(calendar.webdav_url)] if calendar.webdav_url else served
