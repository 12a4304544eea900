"""The format of the inbox: which notes and files belong to it, and what each of them asks."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from assistant.base.errors import AssistantError, Unavailable
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.core.attachments import store_attachment
from assistant.core.context import Context
from assistant.core.triage import heads_list
from assistant.domain.request import IN_VAULT, MAX_RECORDING_BYTES, Attachment, names_recording
from assistant.domain.tap import STAMPED
from assistant.features.sync import copies_to_merge, may_be_copy
from assistant.ledger.notices import MISPLACED
from assistant.vault.blocks import Block, read_blocks, without_comments
from assistant.vault.changes import is_under
from assistant.vault.conflicts import find_conflicts, originals_in
from assistant.vault.lines import (
    SPACES,
    indent_of,
    is_callout,
    is_decoration,
    join_lines,
    read_jotting,
    split_lines,
    trim,
)
from assistant.vault.links import embedded_recordings, is_clipping, resolve_link
from assistant.vault.properties import BrokenProperties, read_properties
from assistant.vault.store import Vault

NO_LINE = "#\n"
"""Takes the place of a line that is not to be read. Like any heading, it ends the item above."""

_PROPERTY_LINE = regex(r"([\w -]++):(?: |$)|[ \t]*+- |[ \t]|$")
_USUAL_PROPERTIES = regex(
    r"tags?|alias(?:es)?|cssclass(?:es)?|created|modified|updated|date|title|type|publish|icon|u?id",
    re.IGNORECASE,
)
_MAX_NOTE_BYTES = 2 * 1024 * 1024
# Only lines of a few letters can be so many in 2 MB, and parsing them would hold up the loop.
_MOST_LINES = 250_000
# So few letters off the very end of the note are a mended typo.
_BACKSPACES = 2
# Only this much is hashed: every start reads every file, and recordings differ long before it.
_TELLING_BYTES = 2**18
_UNNAMED = regex(
    r"[\W\d]*(?:untitled|unbenannt|ohne titel|sans titre|sin título|senza titolo|naamloos|inbox"
    r"|(?:new |neue |quick )?(?:note|notiz)|new (?:text )?(?:file|document)|readme)?[\W\d]*",
    re.IGNORECASE,
)


@frozen(slots=True)
class Jot:
    """What a line or a dropped note asks. `foreign` is what it quotes of others."""

    words: str
    foreign: str = ""
    title: str = ""
    is_title: bool = False
    """The note holds nothing, and its name is the words."""

    @property
    def identity(self) -> str:
        """What the ledger knows it by. Spacing is no part of it."""
        return " ".join(f"{self.words} {self.foreign}".split())

    @property
    def digest(self) -> str:
        return digest(self.identity)

    @property
    def subject(self) -> str:
        return "" if _UNNAMED.fullmatch(self.title) or not self.words else self.title

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return (Attachment(name=self.title or "Quote", text=self.foreign),) if self.foreign else ()


@frozen(slots=True)
class Item:
    text: str
    """The owner's words without their bullet or box. Empty if the item is only a quote."""
    start: int
    end: int
    """Lines count from zero, and `end` is the first one after the item."""
    quoted: str = ""
    """What stood behind `>`. Not the owner's words."""
    is_contested: bool = False
    """It stands on one side of a conflict that git left."""


def is_inbox(context: Context, path: str) -> bool:
    """Whether it is the inbox note or, by its name, a conflict copy of that."""
    return path == context.settings.paths.inbox or may_be_copy(path, context.settings.paths.inbox)


def inbox_notes(context: Context) -> list[str]:
    """The inbox note, its conflict copies and the dropped notes."""
    paths = context.settings.paths
    dropped = originals_in(context.vault, paths.inbox_folder)
    ours = context.ledger.faults.names_in(MISPLACED)
    dropped = [path for path in dropped if not may_be_copy(path, paths.inbox)]
    own = (path for path in dropped if not any(is_under(path, each) for each in ours))
    return list(dict.fromkeys([paths.inbox, *copies_to_merge(context, paths.inbox), *own]))


def is_cut_off(text: str, before: str) -> bool:
    """Whether it stops inside a line that it held before, as only a partial download does."""
    if not before.startswith(text) or text.endswith(("\n", "\r")):
        return False
    lost = before[len(text) :]
    if len(lost) <= _BACKSPACES and lost.isalnum():
        return False
    line, *later = lost.splitlines() or [""]
    return bool(line) and (any(map(str.strip, later)) or (text[-1] + line[0]).isalnum())


def read_note(vault: Vault, path: str) -> str:
    text = vault.read(path, _MAX_NOTE_BYTES) or ""
    if (count := sum(bool(line.strip()) for line in text.splitlines())) > _MOST_LINES:
        raise AssistantError(
            f"{path} has {count:,} lines, over the limit of {_MOST_LINES:,}.",
            fix="None was taken. Move them to another note.",
        )
    return text


def lines_of(text: str) -> list[tuple[Item, Jot]]:
    return [(item, Jot(item.text, item.quoted)) for item in parse_inbox(text, heads_list)]


def dropped_note(path: str, text: str) -> Jot | None:
    """None if it asks nothing."""
    try:
        properties, body = read_properties(text)
    except BrokenProperties as error:
        raise AssistantError(f"{path}: {error}") from None
    lines = split_lines(body.replace("\r\n", "\n"))
    hidden = find_conflicts(lines).hidden
    body = "".join(line for number, line in enumerate(lines) if number not in hidden).strip()
    title = PurePosixPath(path).stem
    if is_clipping(path, properties):
        source = properties.get("source") or properties.get("url") or "the web"
        return Jot("", f"Clipped from {source}\n\n{body or title}", title, is_title=not body)
    jots = [jot for _, jot in lines_of(body)]
    if len(jots) == 1:  # without its bullet or heading, so that a phrase works here too
        return Jot(jots[0].words, jots[0].foreign, title)
    if not jots:
        return _title_only(body, title, properties.get("title"))
    own = [line for line in body.split("\n") if not line.startswith(">")]
    quoted = [line[1:].strip() for line in body.split("\n") if line.startswith(">")]
    return Jot("\n".join(own).strip(), "\n".join(quoted), title)


def _title_only(body: str, name: str, stated: object) -> Jot | None:
    """A heading, or the note's name, may be all that was jotted. Ticked boxes ask nothing."""
    blocks = read_blocks(split_lines(without_comments(body)))
    worded = [block for block in blocks if any(map(str.isalnum, block.text))]
    if len(worded) > 1 or (worded and not worded[0].level):
        return None
    for words in (worded and worded[0].text, name, stated):
        if isinstance(words, str) and not _UNNAMED.fullmatch(words):
            return Jot(words, title=name, is_title=not worded or words == name)
    return None


def dropped_recordings(context: Context) -> list[str]:
    files = context.vault.files(context.settings.paths.inbox_folder)
    return [path for path in files if names_recording(path)]


def recording_identity(context: Context, path: str) -> str:
    """What the ledger knows it by, under any name. Empty while the file is."""
    size, start = _read(context, path, _TELLING_BYTES)
    return f"recording {size} {hashlib.sha256(start).hexdigest()}" if size else ""


def recording_attachment(context: Context, path: str) -> Attachment:
    """It is a copy, because the request may wait for longer than the file stays."""
    size, content = _read(context, path, MAX_RECORDING_BYTES)
    file = context.vault.path(path)
    if size <= MAX_RECORDING_BYTES:
        file = store_attachment(content, IN_VAULT, context.home.attachments)
    return Attachment(name=path, media_type=IN_VAULT, file=str(file), own=True)


def embedded_files(context: Context, text: str) -> list[str]:
    paths = (resolve_link(context.vault, target) for target in embedded_recordings(text))
    return [path for path in paths if path]


def is_embedded(context: Context, path: str) -> bool:
    """Obsidian may keep a note's attachments beside it. Such a file is no request of its own."""
    for note in inbox_notes(context):
        with suppress(AssistantError):
            if path in embedded_files(context, read_note(context.vault, note)):
                return True
    return False


def _read(context: Context, path: str, most: int) -> tuple[int, bytes]:
    file = context.vault.path(path)
    try:
        with file.open("rb") as stream:
            return file.stat().st_size, stream.read(most)
    except OSError as error:
        raise Unavailable(f"{path} cannot be read ({error.strerror}).") from None


def parse_inbox(text: str, heads_list: Callable[[str], bool] = lambda _: False) -> list[Item]:
    """One item per bare line or list item, with whatever is indented or quoted beneath it.

    `heads_list` is asked about a bare line that ends in a colon. If it agrees, the list directly
    below is part of that item. A fence or comment marker that is never closed is plain text.
    """
    lines = split_lines(text)
    hidden, contested = find_conflicts(lines)
    blocks = read_blocks([NO_LINE if n in hidden else line for n, line in enumerate(lines)])
    blocks = _without_displaced_properties(blocks)
    items = []
    index = 0
    while index < len(blocks):
        first = blocks[index]
        if first.kind in ("blank", "hidden", "heading", "rule"):
            index += 1
            continue
        words, listed, ticked = read_jotting(first.text)
        if is_callout(words):
            index = _quote_end(blocks, index)
        elif is_decoration(words) and first.kind != "fence":
            index += 1
        else:
            takes_list = not listed and words.endswith(":") and heads_list(words)
            end = _item_end(blocks, index, takes_list)
            if not ticked and (item := _item(words, blocks[index:end])):
                items.append(replace(item, is_contested=True) if item.start in contested else item)
            index = end
    return items


def remove_items(text: str, items: Iterable[Item]) -> str:
    """Takes out the lines of items that were parsed from this very text."""
    lines, gone = split_lines(text), set[int]()
    for item in items:
        gone.update(range(item.start, item.end))
        # A tap brings an empty line along. It stays only where it still parts two others.
        above = item.start - 1
        is_tap = above > 0 and STAMPED.fullmatch(item.text) and not lines[above].strip()
        if is_tap and (above - 1 in gone or not lines[above - 1].strip()):
            gone.add(above)
    kept = (line for number, line in enumerate(lines) if number not in gone)
    return join_lines(kept, like=text)


def _is_quote(block: Block) -> bool:
    return trim(block.text).startswith(">")


def _quote_end(blocks: list[Block], start: int) -> int:
    """No lazy continuation: a Shortcut appends its request straight after the header callout."""
    return next((n for n in range(start + 1, len(blocks)) if not _is_quote(blocks[n])), len(blocks))


def _item_end(blocks: list[Block], start: int, takes_list: bool) -> int:
    end, margin = start + 1, indent_of(blocks[start].text) + 2
    # What is indented under a quote is not quoted, and so the start of something new.
    takes_children = not _is_quote(blocks[start])
    for index in range(start + 1, len(blocks)):
        block = blocks[index]
        if block.kind in ("blank", "hidden"):
            continue
        nested = takes_children and indent_of(block.text) >= margin
        if not nested and not (index == end and _attaches(block, takes_list)):
            break
        end = index + 1
    return end


def _attaches(block: Block, takes_list: bool) -> bool:
    """Whether an unindented block belongs to the item directly above it."""
    if block.kind != "text":
        return block.kind == "fence" and not read_jotting(block.text).listed
    if _is_quote(block):
        return not is_callout(trim(block.text))
    return takes_list and read_jotting(block.text).listed


def _item(words: str, blocks: list[Block]) -> Item | None:
    start, end = blocks[0].start, blocks[-1].end
    if len(blocks) == 1 and not words.startswith(">"):
        return Item(words, start, end)
    own, quoted = ([], [_unquote(words)]) if words.startswith(">") else ([words], [])
    margin = indent_of(blocks[0].text)
    for block in blocks[1:]:
        if _is_quote(block):
            quoted.append(_unquote(block.text))
        elif block.kind != "hidden":
            own.extend(_dedent(block.text, margin))
    item = Item("\n".join(own).strip(), start, end, "\n".join(quoted).strip())
    return item if item.text or item.quoted else None


def _unquote(line: str) -> str:
    return trim(line).removeprefix(">").removeprefix(" ")


def _dedent(text: str, margin: int) -> Iterator[str]:
    for line in text.split("\n"):
        if not trim(line):
            yield ""
        elif margin:
            yield " " * (indent_of(line) - margin) + line.strip(SPACES)
        else:
            yield line.rstrip()


def _without_displaced_properties(blocks: list[Block]) -> list[Block]:
    """Text that a Shortcut prepends pushes the properties down, where they are no longer any."""
    rules = (n for n, block in enumerate(blocks) if block.kind == "rule" and "---" in block.text)
    opening = next(rules, 0)
    for closing in rules:
        if _are_properties(blocks[opening + 1 : closing], blocks[closing + 1 : closing + 3]):
            hidden = Block("rule", blocks[opening].start, blocks[closing].end)
            return [*blocks[:opening], hidden, *blocks[closing + 1 :]]
        opening = closing
    return blocks


def _are_properties(between: list[Block], below: list[Block]) -> bool:
    """A `todo: milk` between two rules is valid YAML too, so there must be a further sign."""
    keys: list[str] = []
    for block in between:
        if block.kind == "heading":  # A YAML comment.
            continue
        found = _PROPERTY_LINE.match(block.text)
        if not found or not (found[1] or keys):
            return False
        keys += [found[1]] if found[1] else []
    above_header = any(block.level == 1 or is_callout(block.text) for block in below)
    return bool(keys) and (above_header or any(map(_USUAL_PROPERTIES.fullmatch, keys)))
