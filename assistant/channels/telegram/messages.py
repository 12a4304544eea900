"""Telegram messages as requests: which belong together, and which words are the owner's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from assistant.channels.chat.receiving import Arrival, File, JsonObject

_FOREIGN = ("forward_origin", "forward_date", "forward_from", "forward_sender_name", "via_bot")
# With the media type of a file that names none.
_FILES = {
    "document": "application/octet-stream",
    "voice": "audio/ogg",
    "audio": "audio/mpeg",
    "video": "video/mp4",
    "video_note": "video/mp4",
}
_CARDS = ("location", "venue", "contact", "poll")
# The apps cut a text of over 4,096 characters, at the latest from here on.
_CUT_AT = 2000
# Telegram teaches people to write "/status".
_SLASH = re.compile(r"\A/(status|cancel|retry|undo|approve|reject|snooze)(?:@\w+)?(?!\S)", re.I)


def grouped(messages: Iterable[JsonObject]) -> list[list[JsonObject]]:
    groups: list[list[JsonObject]] = []
    for message in messages:
        if groups and _continues(groups[-1][-1], message):
            groups[-1].append(message)
        else:
            groups.append([message])
    return groups


def _continues(last: JsonObject, message: JsonObject) -> bool:
    """An album comes as one message to a photo, a forward's comment just ahead of it, and a long
    paste in parts."""
    if (album := message.get("media_group_id")) and album == last.get("media_group_id"):
        return True
    was_cut = len(last.get("text", "")) > _CUT_AT
    return (_is_foreign(message) or was_cut) and 0 <= message.get("date", 0) - last.get(
        "date", 0
    ) <= 1


def add_message(arrival: Arrival, message: JsonObject) -> None:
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
