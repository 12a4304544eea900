"""Makes Markdown from a model or a stranger safe to show in Obsidian.

A dangerous token is split by a zero-width space. Unlike an escape, that reads the same in prose,
in code and in the source, so safety does not depend on parsing exactly as Obsidian does. Only a
fence at the left margin is trusted to be code, and its content stays fit to copy.
"""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from assistant.vault.addresses import BREAK, restrict_links

# Plugins claim any other name they like, and run what stands in the fence.
_LANGUAGES = re.compile(
    r"bash|c|c\+\+|cpp|cs|csharp|console|css|csv|diff|dockerfile|go|html|http|ini|java|javascript"
    r"|js|json|jsx|kotlin|latex|lua|makefile|markdown|md|nginx|perl|php|plaintext|powershell|py"
    r"|python|r|ruby|rust|sh|shell|sql|swift|text|toml|ts|tsx|txt|typescript|xml|yaml|yml|zsh|",
    re.IGNORECASE,
)
_NEWLINE = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_CONTAINERS = r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*+"
_FENCE = re.compile(rf"({_CONTAINERS})(`{{3,}}+(?=[^`]*$)|~{{3,}}+)[ \t]*(\S*)")
_LINE_START = re.compile(rf"^{_CONTAINERS}(?:\[\^[^\]\s]++\]:{_CONTAINERS})?", re.MULTILINE)
_CHECKBOX = re.compile(r"\[.\](?![(:])")
_QUERY = re.compile(r"[^\S\n]*+\$?=")
_IMAGE_MARK = re.compile(r"(?<![^\s\[(|*>])!++(?=\[)")
_ENTITY = re.compile(r"&(?=(#?\w{1,32};?))")
_PLAIN_ENTITIES = ("&amp", "&lt", "&gt", "&quot", "&apos;", "&#39;")

_LIVE_IN_CODE = re.compile(r"<(?=%)|%(?=%)")
_LIVE_IN_PROSE = re.compile(
    r"""
      (?:<|&lt;?)(?=\\?%)           # Templater, which sees the text after decoding
    | %(?=%) | \$(?=\$)             # comments and display maths, which swallow what follows
    | !(?=\[)                       # embeds
    | `(?=[\s>]*+\$?=)              # Dataview's inline queries
    | \\(?=href)                    # links inside maths
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STRAY_FENCE = re.compile(rf"(?<![`{BREAK}])(?=```)|(?<![~{BREAK}])(?=~~~)")

_BLOCK_START = re.compile(
    r"#{1,6}(?:\s|$)|>|(?:[-*+]|\d{1,9}[.)])(?:\s|$)|[-*_=|:\s]+$|\$?=(?!=)"
    r"|\[(?:!|.\](?!\()|(?:\\.|[^\]\\])*+\]:)"
)
_BLOCK_ID = re.compile(r"(?<!\w)\^(?=[A-Za-z0-9-]+$)")


def inert(markdown: str) -> str:
    """A document that runs no plugin code, loads nothing and leaves no block open.

    Headings, tables, lists, emphasis, code, wikilinks and web and mail links stay. Images become
    links.
    """
    lines = _without_properties(_printable(markdown)).split("\n")
    parts = []
    for verbatim, run in groupby(_with_closed_fences(lines), key=lambda line: line[0]):
        text = "\n".join(line for _, line in run)
        parts.append(text if verbatim else _inert_prose(text))
    return "\n".join(parts)


def inert_line(text: str) -> str:
    """One line to stand inside a list item, heading or callout, with more text after it."""
    line = " ".join(filter(None, map(str.strip, _printable(text).split("\n"))))
    line = _with_closed_spans(_IMAGE_MARK.sub("", line))
    line = _BLOCK_ID.sub("^" + BREAK, line)
    line += BREAK if line.endswith("\\") else ""
    line = _inert_inline(line)
    return BREAK + line if _BLOCK_START.match(line) else line


def readable(text: str) -> str:
    """Inert text without its breaks, to compare or to show outside the vault. No longer inert."""
    return text.replace(BREAK, "")


def _printable(text: str) -> str:
    return _CONTROL.sub("", _NEWLINE.sub("\n", text))


def _without_properties(text: str) -> str:
    start = len(text) - len(text.lstrip())
    if not text.startswith("---", start):
        return text
    first, newline, rest = text[start:].partition("\n")
    return text[:start] + (BREAK + first if first.strip("- ") else "***") + newline + rest


def _with_closed_fences(lines: list[str]) -> Iterator[tuple[bool, str]]:
    """Each line, and whether it is final. Every fence ends exactly as it began."""
    number = 0
    while number < len(lines):
        opening = _FENCE.match(lines[number])
        if not opening:
            yield False, _IMAGE_MARK.sub("", lines[number])
            number += 1
            continue
        containers, marker, language = opening.groups()
        margin = re.sub(r"[^>\t]", " ", containers)
        if margin != containers:
            # A bullet gets a line of its own: parsers differ on whether it starts a list here.
            yield False, containers.rstrip()
        code, number = _read_code(lines, number + 1, margin, marker)
        yield True, margin + marker + (language if _LANGUAGES.fullmatch(language) else "text")
        yield from ((not margin, margin + line) for line in _inert_code(code, marker))
        yield True, margin + marker


def _read_code(lines: list[str], start: int, margin: str, marker: str) -> tuple[list[str], int]:
    """The code without its margin, and the number of the line after the fence."""
    code: list[str] = []
    for number in range(start, len(lines)):
        line = lines[number]
        blank = line.rstrip() == margin.rstrip()
        if not blank and not line.startswith(margin):
            return code, number
        line = line[len(margin) :]
        if line.lstrip(" ").startswith(marker) and not line.strip().strip(marker[0]):
            return code, number + 1
        if not lines[number] and number == len(lines) - 1:
            return code, number
        code.append(line)
    return code, len(lines)


def _inert_code(code: list[str], marker: str) -> Iterator[str]:
    first = next((number for number, line in enumerate(code) if line.strip()), None)
    for number, line in enumerate(code):
        live = line.lstrip().startswith(marker) or (number == first and _QUERY.match(line))
        yield (BREAK if live else "") + _LIVE_IN_CODE.sub(rf"\g<0>{BREAK}", line)


def _inert_prose(text: str) -> str:
    return _LINE_START.sub(_inert_line_start, _inert_inline(text))


def _inert_line_start(start: re.Match[str]) -> str:
    """Stops checkboxes, and queries at the start of indented code."""
    containers, text, position = start[0], start.string, start.end()
    indented = "\t" in containers or "    " in containers
    live = (containers and _CHECKBOX.match(text, position)) or (
        indented and _QUERY.match(text, position)
    )
    return containers + BREAK if live else containers


def _inert_inline(text: str) -> str:
    text = _ENTITY.sub(_inert_entity, text)
    text = _LIVE_IN_PROSE.sub(rf"\g<0>{BREAK}", text)
    return restrict_links(_STRAY_FENCE.sub(BREAK, text))


def _inert_entity(ampersand: re.Match[str]) -> str:
    """Entities may spell letters and signs such as é or €, but no syntax."""
    entity = "&" + ampersand[1]
    decoded = html.unescape(entity)
    plain = decoded == entity or entity.startswith(_PLAIN_ENTITIES) or not decoded[:1].isascii()
    return "&" if plain else "&" + BREAK


def _with_closed_spans(line: str) -> str:
    """An open code span or wikilink would reach into the text that follows the line."""
    if line.count("`") % 2 or "``" in line or "\\`" in line:
        line = line.replace("`", "'")
    closed, brackets, rest = line.rpartition("]]")
    return closed + brackets + re.sub(r"\[(?=\[)", "[" + BREAK, rest)
