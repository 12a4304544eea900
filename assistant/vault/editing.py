"""Narrow edits to the owner's notes, with text from a model.

New text is made inert, but it can still complete its neighbours ("<" before "%") or stand inside
code that runs. The owner's bytes must stay, so such an edit is refused rather than mended.
"""

import re
from contextlib import suppress
from itertools import groupby

from assistant.domain.errors import AssistantError
from assistant.vault.blocks import read_blocks
from assistant.vault.bullets import read_jotting
from assistant.vault.inert import inert
from assistant.vault.lines import NEWLINE, line_ending, shared_start, split_lines
from assistant.vault.properties import properties_end

# Not inert, yet safe to have as neighbours: checkboxes, local embeds and closed comments.
_TOLERATED = re.compile(
    r"(?<=[-*+.)] )\[.\](?= |$)|!(?=\[\[[^\[\]\n]+\]\])|%%[\w ,.:;?'-]*%%", re.MULTILINE
)
_LEFT_OPEN = re.compile(r"<%(?!.*%>)|<(script|style|svg)\b(?!.*</\1)", re.DOTALL | re.IGNORECASE)
_IMAGE_BY_REFERENCE = re.compile(r"!\[[^\[\]]*\](?!\()")


def edited(text: str, old: str, new: str) -> str:
    """Replaces the one occurrence of `old`. Without `old`, appends."""
    if not old:
        return _appended(text, new)
    old, new = (NEWLINE.sub(line_ending(text), part) for part in (old, new))
    start = text.find(old)
    if start < 0:
        raise AssistantError("The note does not hold the text to replace.", fix="Quote it exactly.")
    if text.find(old, start + 1) >= 0:
        raise AssistantError(
            "The text to replace is there more than once.", fix="Quote more of it."
        )
    head, tail = _shared_ends(old, new)
    words = inert(new[head : len(new) - tail])
    return _spliced(text, start + head, start + len(old) - tail, words)


def _appended(text: str, new: str) -> str:
    """A list item joins the list that ends the note. Anything else starts a paragraph."""
    last, end = "".join(split_lines(text)[-1:]), len(text)
    opening = "\n" if last and not last.endswith(("\r", "\n")) else ""
    words = inert(new).strip("\n") + "\n"
    if not last.strip() or (read_jotting(last).listed and read_jotting(new).listed):
        with suppress(AssistantError):
            return _spliced(text, end, end, opening + words)
    return _spliced(text, end, end, f"{opening}\n{words}", apart=len(opening) + 1)


def _shared_ends(old: str, new: str) -> tuple[int, int]:
    """What the model only quoted is the owner's, and stays as it is."""
    if new.startswith(old):
        return len(old), 0
    tail = shared_start(old[::-1], new[::-1])
    return shared_start(old[: len(old) - tail], new[: len(new) - tail]), tail


def _spliced(text: str, start: int, end: int, words: str, apart: int = 0) -> str:
    """`apart` is the number of line breaks that set the words off from what precedes them."""
    ending = line_ending(text)
    words = words.replace("\n", ending)
    after = text[:start] + words + text[end:]
    if _properties(after) != _properties(text):
        raise AssistantError("A note's properties are not edited.", fix="Change its text only.")
    was = "" if start == len(text) else _paragraphs(text, start, end)
    now = _paragraphs(after, start + apart * len(ending), start + len(words))
    gained = len(_TOLERATED.findall(after)) > len(_TOLERATED.findall(text))
    feeds_image = "]:" in now and _IMAGE_BY_REFERENCE.search(text)
    if gained or feeds_image or _is_open(text, start) or _is_live(was) or _is_live(now):
        raise AssistantError(
            "The edit touches or would form HTML, an image, a comment or code that a plugin runs.",
            fix="Put the text in a paragraph of its own.",
        )
    return after


def _properties(text: str) -> list[str]:
    lines = split_lines(text)
    return [line.rstrip() for line in lines[: properties_end(lines)]]


def _paragraphs(text: str, start: int, end: int) -> str:
    """The runs of lines that the span touches. A blank line inside a fence ends no run."""
    lines, touched = split_lines(text), []
    first, last = (len(NEWLINE.findall(text, 0, position)) for position in (start, end))
    blocks = read_blocks(lines)[bool(properties_end(lines)) :]
    for blank, group in groupby(blocks, key=lambda block: block.kind == "blank"):
        run = list(group)
        if not blank and run[0].start <= last and first < run[-1].end:
            touched.append("".join(lines[run[0].start : run[-1].end]))
    return NEWLINE.sub("\n", "\n".join(touched))


def _is_open(text: str, position: int) -> bool:
    """Whether it is inside a template, or inside a fence or comment that never ends."""
    line = len(NEWLINE.findall(text, 0, position))
    unclosed = any(b.kind == "unclosed" and b.start <= line for b in read_blocks(split_lines(text)))
    return unclosed or bool(_LEFT_OPEN.search(text, 0, position))


def _is_live(paragraphs: str) -> bool:
    plain = f"Text\n\n{_TOLERATED.sub('', paragraphs)}"
    return inert(plain) != plain
