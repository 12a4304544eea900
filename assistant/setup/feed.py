"""How the calendars reach the phone."""

from contextlib import closing
from dataclasses import replace

from assistant.checks.feed import build, reach
from assistant.config.calendar import PUSH_KEYS, BaseUrl, Calendar, HostAndPort
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.publishing.addresses import addresses, doubt_about
from assistant.publishing.pushing import Pushing
from assistant.publishing.serving import listen
from assistant.schedule.event_index import DEFAULT_CALENDAR
from assistant.setup.draft import Draft
from assistant.setup.prompts import ask, ask_command, choose
from assistant.setup.terminal import tell, waiting

PURPOSE = "Your calendar app subscribes to the assistant's events and reminders."

_WAYS = {
    "serve": "Serve them from this machine",
    "webdav_url": "Push them to a WebDAV folder",
    "push_command": "Push them with a command, such as rsync",
    "calfeed_url": "Push them to a calfeed server",
}


def present(draft: Draft) -> str:
    return " and ".join(key for key in _WAYS if getattr(draft.settings.calendar, key))


def set_up(draft: Draft) -> None:
    way = choose("How", _WAYS, present(draft).rpartition(" ")[2] or "serve")
    answers = _ask_about(way, draft, draft.settings.calendar)
    draft.set("calendar", **dict.fromkeys(() if way == "serve" else PUSH_KEYS) | answers)
    with closing(Context.open(draft.home)) as saved:
        context = replace(saved, settings=draft.settings, secrets=draft.secrets)
        if way == "serve":
            _try_serving(context, saved.settings.calendar)
        else:
            _try_pushing(context)
    tell("Once the assistant is started or restarted, subscribe with `assistant feed`.")


def _ask_about(way: str, draft: Draft, old: Calendar) -> dict[str, object]:
    answers: dict[str, object] = {}
    if way == "calfeed_url":
        answers[way] = ask("The server's address", old.calfeed_url, BaseUrl)
        draft.ask_secret("CALFEED_TOKEN", "Its administrator token")
    elif way == "webdav_url":
        answers[way] = ask("The folder's address", old.webdav_url, BaseUrl)
        answers["webdav_username"] = ask("The user name, if any", old.webdav_username or "")
        draft.ask_secret("WEBDAV_PASSWORD", "The password", optional=True)
    elif way == "push_command":
        tell("{file} stands for the feed, as in: rsync {file} me@example.org:www/feeds/")
        answers[way] = ask_command(old.push_command)
    else:
        tell(
            "A phone cannot reach 127.0.0.1. Put a tunnel or a proxy in front of it and give that"
            " address next, or listen on 0.0.0.0:8787 for phones on this machine's network."
        )
        answers[way] = ask("Listen on", old.serve or "127.0.0.1:8787", HostAndPort)
    if way != "calfeed_url":
        default = old.public_url or (None if way == "push_command" else "")
        hint = "; Enter if it is the same" if default == "" else ""
        answers["public_url"] = ask(f"The address that the phone uses{hint}", default, BaseUrl)
    if way in ("serve", "calfeed_url"):
        tell("The address holds a secret. You can add a password, but not for Google Calendar.")
        draft.ask_secret("FEED_PASSWORD", "Password", optional=True)
    return answers


def _try_serving(context: Context, saved: Calendar) -> None:
    """A running daemon holds its own port."""
    build(context)
    if not (context.home.has_daemon() and saved.serve):
        listen(context).close()
    tell(doubt_about(addresses(context, DEFAULT_CALENDAR)[0]) or "The port is free.")


def _try_pushing(context: Context) -> None:
    with waiting("Pushing the feeds"):
        build(context)
        Pushing(context).push(unchanged_too=True)
    for finding in reach(context):
        if finding.level == "FAILED":
            raise AssistantError(finding.text)
        tell(finding.text)
