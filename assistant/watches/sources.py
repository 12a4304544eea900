"""One look at what is watched. Whatever needs a server or a parser runs apart from the daemon."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from assistant.apart import apart
from assistant.config.settings import Slack
from assistant.context import Context
from assistant.domain.digest import digest
from assistant.domain.errors import Unavailable, UsageError
from assistant.watches.notes import Watch
from assistant.watches.state import State
from assistant.web import slack

_PERMALINK = re.compile(r"https://[\w.-]+\.slack\.com/archives/(\w+)/p(\d+)(\d{6})\b", re.I)
_REMEMBERED = 2000


class Sight(NamedTuple):
    memory: Any
    changes: list[str]
    page: str = ""


def look(context: Context, watch: Watch, state: State) -> Sight:
    """Raises AssistantError or ChildFailed.

    What is there at the first look is a change only if a condition may already be true of it.
    """
    if watch.is_mail:
        return _mail(context, watch.address, state)
    if link := _PERMALINK.match(watch.address):
        if not (token := context.secrets.get("SLACK_USER_TOKEN")):
            raise UsageError("It needs SLACK_USER_TOKEN.", fix="Put it in secrets.env.")
        api_url = (context.settings.slack or Slack(owner_id="")).api_url
        parent = re.search(r"thread_ts=(\d+\.\d+)", watch.address)
        thread = {"channel": link[1], "ts": parent[1] if parent else f"{link[2]}.{link[3]}"}
        oldest = state.memory or ("0" if watch.condition else f"{state.asked:.6f}")
        return apart(_replies, api_url, token, thread, oldest)
    hosts = context.settings.web.allow_hosts
    return apart(_web, watch.address, hosts, state.memory, state.page, bool(watch.condition))


def _mail(context: Context, sender: str, state: State) -> Sight:
    """A stranger's mail is refused, and only its headers are kept."""
    if not context.settings.mail:
        raise UsageError("No mailbox is set up.", fix="Run `assistant setup`.")
    mails, earlier = {}, []
    for refusal in reversed(context.ledger.refusals.latest(_REMEMBERED)):
        claimed = refusal.sender.lower()
        if refusal.channel == "mail" and sender in (claimed, claimed[claimed.rfind("@") :]):
            id = digest(repr(refusal))[:16]
            mails[id] = f"A mail that claims to be from {claimed}: {refusal.subject}"
            earlier += [id] * (refusal.at.timestamp() < state.asked)
    return _unseen(mails, earlier if state.memory is None else state.memory)


def _replies(api_url: str, token: str, thread: dict[str, str], oldest: str) -> Sight:
    """Pages that came before a rate limit count, or a long thread would never be read."""
    owner = slack.call(api_url, token, "auth.test").get("user_id")
    found: dict[str, dict[str, Any]] = {}
    params = {**thread, "oldest": oldest}
    try:
        while params.get("cursor") != "":
            page = slack.call(api_url, token, "conversations.replies", limit=200, **params)
            found |= {message["ts"]: message for message in page.get("messages", ())}
            params["cursor"] = slack.next_cursor(page)
    except Unavailable:
        if not found:
            raise
    parent = found.pop(thread["ts"], {})
    new = sorted((ts for ts in found if slack.order(ts) > slack.order(oldest)), key=slack.order)
    # If our clock is ahead of Slack's, the time of asking would hide the next replies.
    latest = min(oldest, parent.get("latest_reply", parent.get("ts", oldest)), key=slack.order)
    others = (found[ts] for ts in new if found[ts].get("user") != owner)
    replies = [f"New reply: {slack.decode(each.get('text', ''))}" for each in others]
    return Sight(new[-1] if new else latest, replies, slack.decode(parent.get("text", "")))


def _web(url: str, hosts: Sequence[str], memory: Any, before: str, judged: bool) -> Sight:
    import asyncio

    from assistant.watches import pages
    from assistant.web.fetching import fetch

    download = asyncio.run(fetch(url, hosts))
    if (entries := pages.feed_entries(download)) is not None:
        unjudged = [] if judged else [*entries]
        return _unseen(entries, memory if isinstance(memory, list) else unjudged)
    if isinstance(memory, list):
        raise Unavailable("It is no longer a feed.")
    text = pages.visible_text(download)
    if (essence := pages.essence(text)) == memory:
        return Sight(memory, [], before)
    if memory is None:
        return Sight(essence, ["This is the first look."] if judged else [], text)
    return Sight(essence, [pages.difference(before, text)], text)


def _unseen(items: Mapping[str, str], seen: list[str]) -> Sight:
    """An item that drops out and comes back is not new."""
    known = set(seen)
    gone = [id for id in seen if id not in items][-_REMEMBERED:]
    return Sight([*gone, *items], [text for id, text in items.items() if id not in known])
