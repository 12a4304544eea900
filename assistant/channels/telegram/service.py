"""The services that send and receive through Telegram."""

import logging
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from assistant.base.errors import AssistantError
from assistant.base.patterns import regex
from assistant.base.text import show_time
from assistant.base.values import Value
from assistant.channels import chat
from assistant.channels.chat import Arrival, ChatReceiver, ChatSender, File, JsonObject
from assistant.channels.telegram.bot import FIXES, PAGE, Bot, TelegramSettings
from assistant.core.context import Context
from assistant.core.taps import SNOOZABLE_FOR, TAPPED
from assistant.domain.message import Message
from assistant.domain.tap import STAMPED, Tap
from assistant.ledger.state import StateVar
from assistant.web.client import download, patiently

_FOREIGN = ("forward_origin", "forward_date", "forward_from", "forward_sender_name", "via_bot")
# The kinds of file, each with the media type that is assumed if it names none.
_FILES = {
    "document": "application/octet-stream",
    "voice": "audio/ogg",
    "audio": "audio/mpeg",
    "video": "video/mp4",
    "video_note": "video/mp4",
}
_CARDS = ("location", "venue", "contact", "poll")
# The apps cut a text of over 4,096 characters into parts that are longer than this.
_CUT_AT = 2000
# Telegram teaches people to write "/status".
_SLASH = regex(r"\A/(status|cancel|retry|undo|approve|reject|snooze)(?:@\w+)?(?!\S)", re.I)
# Telegram keeps the last list that any program gave it, so each call names ours.
_UPDATES = ("message", "edited_message", "callback_query")
_LONG_POLL_SECONDS = 50
_SETTLE_SECONDS = 1
_EDITED = "An edit changes no request. Send it as a reply to the message."
_KEPT = timedelta(hours=24)
_NOTED_EVERY = timedelta(minutes=15)
_LAST_READ = StateVar[datetime | None]("telegram:read", None)
_BUTTONS_UNTIL = StateVar[datetime | None]("telegram:buttons", None)
"""When the latest buttons can snooze no longer."""
_PRESS_POLL_SECONDS = 30
_SNOOZE = regex(r"snooze \d+[mh] \(tap \w+\)")

log = logging.getLogger(__name__)


class SetupRecord(Value):
    codes: tuple[str, ...] = ()
    """Those that `setup` asked the owner to send."""
    updates: tuple[dict[str, Any], ...] = ()
    """Those that `setup` had to confirm to reach a code, and left for the daemon."""


SETUP = StateVar[SetupRecord]("telegram:setup", SetupRecord())


class TelegramSender(ChatSender):
    name = "Telegram"
    channel = "telegram"
    how_to_reply = "Reply to this message"

    @staticmethod
    def is_on(context: Context) -> bool:
        return context.settings.find(TelegramSettings) is not None

    def parts(self, text: str) -> Iterator[str]:
        return chat.split(text, 4096)

    def post(self, message: Message, part: str, is_first: bool) -> str:
        telegram, bot = self.settings.get(TelegramSettings), Bot.of(self.context)
        # Without a parse_mode text stays text, and without a preview Telegram fetches no link.
        body = {
            "chat_id": telegram.owner_id,
            "text": part,
            "link_preview_options": {"is_disabled": True},
            "disable_notification": not (message.ping and is_first),
        }
        if is_first and (asked := (message.reply_to or {}).get("message_id")):
            body["reply_parameters"] = {"message_id": asked, "allow_sending_without_reply": True}
        if taps := [tap for tap in message.taps if _is_read(telegram, tap.brief)]:
            body["reply_markup"] = {"inline_keyboard": [[_button(tap)] for tap in taps]}
            self.ledger.state.set(_BUTTONS_UNTIL, self.context.clock.now() + SNOOZABLE_FOR)
        sent = bot.call("sendMessage", **body)
        return bot.key_of(telegram.owner_id, sent["message_id"])


class TelegramReceiver(ChatReceiver):
    """An update is confirmed only once the ledger holds it."""

    name = "Reading Telegram"
    channel = "telegram"
    pause = 1.0

    @staticmethod
    def is_on(context: Context) -> bool:
        telegram = context.settings.find(TelegramSettings)
        return bool(telegram and telegram.accept_requests)

    def poll(self) -> None:
        """No offset is kept: after a quiet week, update ids start anywhere, even lower."""
        if (setup := self.ledger.state.get(SETUP)).updates:
            self._store([*setup.updates])
            self.ledger.state.set(SETUP, SetupRecord(codes=setup.codes))
        updates = self._updates(timeout=0 if self.context.once else _LONG_POLL_SECONDS)
        self._report_outage(self.context.clock.now())
        while updates:
            updates = self._whole(updates)
            self._store(updates)
            updates = self._updates(offset=updates[-1]["update_id"] + 1, timeout=0)

    def fetch(self, source: str) -> bytes:
        path = self._call("getFile", file_id=source).get("file_path")
        bot = Bot.of(self.context)
        return download(f"{bot.api_url.rstrip('/')}/file/bot{bot.token}/{path}")

    def react(self, reply_to: JsonObject) -> None:
        if reply_to.get("is_press"):
            return
        where = {"chat_id": self._owner, "message_id": reply_to["message_id"]}
        eyes = {"type": "emoji", "emoji": "👀"}
        Bot.of(self.context).call("setMessageReaction", reaction=[eyes], **where)

    def _whole(self, updates: list[JsonObject]) -> list[JsonObject]:
        """Waits for the rest of an album, or leaves one that the page cuts for the next page."""
        if len(updates) < PAGE and not self.context.once:
            time.sleep(_SETTLE_SECONDS)
            updates = self._updates(timeout=0) or updates
        messages = [update.get("message", {}) for update in updates]
        if len(updates) == PAGE and (groups := grouped(filter(self._is_owners, messages))):
            return updates[: messages.index(groups[-1][0])] or updates
        return updates

    def _store(self, updates: list[JsonObject]) -> None:
        messages = [update["message"] for update in updates if "message" in update]
        for message in messages:
            if not self._is_owners(message):
                sender = message.get("from", {})
                who = f"{sender.get('first_name', '')} (id {sender.get('id')})".strip()
                self.refuse(self._key(message), who, message.get("text", ""), chat.STRANGER)
                log.info("Ignored a Telegram message from id %r.", sender.get("id"))
        new = {self._key(each): each for each in messages if self._is_request(each)}
        for group in grouped(new.values()):
            self.take(self._key(group[0]), partial(self._read, group))
        for edit in (update.get("edited_message", {}) for update in updates):
            if self._is_owners(edit) and (text := edit.get("text") or edit.get("caption")):
                self.refuse(f"{self._key(edit)}:{edit.get('edit_date')}", "you", text, _EDITED)
        for update in updates:
            if press := update.get("callback_query"):
                self._take_press(press)

    def _take_press(self, press: JsonObject) -> None:
        """An app can send any data as a press, so it must be the owner's, and read as a tap."""
        key, data = f"telegram:press:{press.get('id')}", str(press.get("data", ""))
        under, sender = press.get("message", {}), press.get("from", {})
        said = "This button is not for you."
        if not self._is_owners(under | {"from": sender}):
            self.refuse(key, f"id {sender.get('id')}", data, chat.STRANGER)
        elif not STAMPED.fullmatch(data):
            said = "This button is not one of mine. Nothing was changed."
        elif not _is_read(self.settings.get(TelegramSettings), data):
            said = "Requests by Telegram are off. Nothing was changed."
        else:
            reply_to = {"message_id": under.get("message_id"), "is_press": True}
            if self.is_new(key):  # A press has no date of its own.
                self.take(key, lambda: Arrival([key], time.time(), reply_to, words=[data]))
            tapped = self.ledger.state.get(TAPPED[self.ledger.requests.linked(key) or ""])
            said = tapped.ignored if tapped and tapped.ignored else "Got it."
        # This only ends the button's spinner, and Telegram refuses it after some seconds.
        with suppress(AssistantError):
            Bot.of(self.context).call(
                "answerCallbackQuery", callback_query_id=press.get("id"), text=said
            )

    def _is_owners(self, message: JsonObject) -> bool:
        is_private = message.get("chat", {}).get("type") == "private"
        sender: int | None = message.get("from", {}).get("id")
        return is_private and sender == self._owner

    def _is_request(self, message: JsonObject) -> bool:
        words = message.get("text", "").split()
        codes = self.ledger.state.get(SETUP).codes
        is_greeting = words[:1] == ["/start"] or " ".join(words) in codes
        return self._is_owners(message) and not is_greeting and self.is_new(self._key(message))

    def _read(self, group: list[JsonObject]) -> Arrival:
        first = group[0]
        stamp, reply_to = first.get("date", time.time()), {"message_id": first["message_id"]}
        arrival = Arrival([*map(self._key, group)], stamp, reply_to)
        if cited := first.get("reply_to_message"):
            arrival.parent = self.ledger.requests.linked(self._key(first | cited))
        for message in group:
            _add_message(arrival, message)
        return arrival

    def _report_outage(self, now: datetime) -> None:
        noted = self.ledger.state.get(_LAST_READ)
        last = noted.astimezone(now.tzinfo) if noted else now
        if noted and now - last > _KEPT:
            start, end = (show_time(moment, now.date()) for moment in (last, now - _KEPT))
            text = (
                "Telegram keeps messages for only 24 hours, and was not read for longer."
                f" If you wrote to the bot between {start} and {end}, send it again."
            )
            self.ledger.notices.add(f"telegram-outage-{noted.isoformat()}", "trouble", text, now)
        if not noted or abs(now - last) > _NOTED_EVERY:
            self.ledger.state.set(_LAST_READ, now)

    def _key(self, message: JsonObject) -> str:
        return Bot.of(self.context).key_of(message["chat"]["id"], message["message_id"])

    def _updates(self, **body: Any) -> Any:
        return self._call("getUpdates", allowed_updates=_UPDATES, **body)

    def _call(self, method: str, **body: Any) -> Any:
        call = partial(Bot.of(self.context).call, method, **body)
        return patiently(call, chat.patience(self.context))

    @property
    def _owner(self) -> int:
        return self.settings.get(TelegramSettings).owner_id


class SnoozeReceiver(TelegramReceiver):
    """While requests are off, it reads presses alone, and only while a reminder can be snoozed."""

    name = "Telegram's buttons"

    @staticmethod
    def is_on(context: Context) -> bool:
        return TelegramSender.is_on(context) and not TelegramReceiver.is_on(context)

    def tick(self, now: datetime) -> float | None:
        until = self.ledger.state.get(_BUTTONS_UNTIL)
        return super().tick(now) if until and now < until else None

    def poll(self) -> None:
        """A failure is no fault, since pings go on. If they do not, the sender has the fault."""
        started = time.monotonic()
        try:
            self._take_presses()
        except AssistantError as error:
            log.info("%s cannot be read. %s", self.name, error)
            if FIXES[409] in str(error):  # Asking again would keep cutting off that program.
                self.ledger.state.set(_BUTTONS_UNTIL, None)
                said = f"The snooze buttons in Telegram do not work. {FIXES[409]}"
                self.ledger.notices.add("telegram-buttons", "aside", said, self.context.clock.now())
        # While a message lies unconfirmed, Telegram holds no poll open.
        self.pause = max(started + _PRESS_POLL_SECONDS - time.monotonic(), 0)

    def _take_presses(self) -> None:
        """Updates are confirmed only up to a press of one of our buttons."""
        updates = self._updates(timeout=0 if self.context.once else _LONG_POLL_SECONDS)
        while presses := [
            each
            for each in updates
            if STAMPED.fullmatch(str(each.get("callback_query", {}).get("data")))
        ]:
            for each in presses:
                self._take_press(each["callback_query"])
            updates = self._updates(offset=presses[-1]["update_id"] + 1, timeout=0)


def _is_read(telegram: TelegramSettings, data: str) -> bool:
    """With requests off, the chat can only put off a reminder that has rung."""
    return telegram.accept_requests or bool(_SNOOZE.fullmatch(data))


def _button(tap: Tap) -> JsonObject:
    label = f"{tap.label}: {tap.about}" if tap.about else tap.label
    return {"text": label, "callback_data": tap.brief}


def grouped(messages: Iterable[JsonObject]) -> list[list[JsonObject]]:
    groups: list[list[JsonObject]] = []
    for message in messages:
        if groups and _continues(groups[-1][-1], message):
            groups[-1].append(message)
        else:
            groups.append([message])
    return groups


def _continues(last: JsonObject, message: JsonObject) -> bool:
    """An album, a forward with its comment, and a long paste each come as several messages."""
    if (album := message.get("media_group_id")) and album == last.get("media_group_id"):
        return True
    was_cut = len(last.get("text", "")) > _CUT_AT
    seconds: float = message.get("date", 0) - last.get("date", 0)
    return (_is_foreign(message) or was_cut) and 0 <= seconds <= 1


def _add_message(arrival: Arrival, message: JsonObject) -> None:
    if _is_foreign(message):
        arrival.add_foreign("Forwarded message", _text(message))
    else:
        arrival.add_words(_SLASH.sub(r"\1", _text(message)))
    if not arrival.parent:
        quoted = message.get("quote") or message.get("reply_to_message") or {}
        arrival.add_foreign("Quoted message", _text(quoted))
    for kind in _CARDS:
        arrival.add_foreign(kind.title(), str(message.get(kind, "")))
    if sizes := message.get("photo"):
        largest = max(sizes, key=lambda size: size.get("width", 0))
        arrival.files.append(_file(largest, "photo.jpg", "image/jpeg"))
    files = (_file(message[kind], kind, _FILES[kind]) for kind in _FILES if kind in message)
    arrival.files += [replace(file, own=not _is_foreign(message)) for file in files]


def _is_foreign(message: JsonObject) -> bool:
    return any(field in message for field in _FOREIGN)


def _file(entry: JsonObject, name: str, media_type: str) -> File:
    name, media_type = entry.get("file_name", name), entry.get("mime_type", media_type)
    return File(name, media_type, entry.get("file_size", 0), entry["file_id"])


def _text(message: JsonObject) -> str:
    """With quotations behind ">", and hidden links written out at the end."""
    units = (message.get("text") or message.get("caption") or "").encode("utf-16-le", "replace")
    entities = message.get("entities") or message.get("caption_entities") or []
    for entity in sorted(entities, key=lambda each: -each["offset"]):
        if entity["type"].endswith("blockquote"):
            start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
            quoted = units[start:end].decode("utf-16-le", "replace").replace("\n", "\n>")
            units = units[:start] + f"\n>{quoted}\n".encode("utf-16-le") + units[end:]
    # Nobody reads an address that hides behind words, so it is not the owner's either.
    links = "".join(f"\n>{each['url']}" for each in entities if each["type"] == "text_link")
    return units.decode("utf-16-le", "replace") + links
