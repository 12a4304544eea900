"""Keeps the owner's own live text as it is while all around it is made inert.

Text is cut into parts that mean the same wherever they stand, such as a whole fence, a whole
Templater tag or a whole image. A part is the owner's only if it is equal to one of theirs, so
nothing can be put into one, and none can be built from the halves of others.
"""

import re
from collections.abc import Callable, Container, Iterator
from itertools import accumulate
from typing import NamedTuple

from assistant.vault.code import SPAN, read_fences
from assistant.vault.inert import PROPERTIES, QUERY, inert
from assistant.vault.lines import BOM, NEWLINE

_STAND_INS = range(0xF0000, 0xFFFFE)  # as `KEPT` matches them
_ATTRIBUTES = r"""(?:\s++[\w:.-]++(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?)*+\s*+"""
_RUNS_ITS_CONTENT = r"(?:script|style|svg|code|pre|textarea)\b"
_PART = re.compile(
    rf"""
      <%(?:(?!<%).)*?%> | <!--(?:(?!<!--).)*?--> | {SPAN}
    | <(?P<element>{_RUNS_ITS_CONTENT}){_ATTRIBUTES}>(?:(?!<(?P=element)\b).)*?</(?P=element)>
    | </?(?!{_RUNS_ITS_CONTENT})[a-z][\w-]*+{_ATTRIBUTES}/?> | <[a-z][\w+.-]++:[^\s<>`]*+>
    | ^\ *+\[[^\[\]`\n^]++\]:\ *+[^\s`]++
    | !?\[(?:[^\[\]`\n]|\[[^\[\]`\n]*+\])*+\]\((?:[^()`\n]|\([^()`\n]*+\))*+\)
    | !\[[^\[\]`\n]++\](?:\[[^\[\]`\n]*+\])?
    | (?P<word>(?:\\\S|(?!!?\[)[^\s<`])++) | `++
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HALF = re.compile(rf"^{QUERY}|[<`]|~~~|%%|\$\$|\]\($")
_QUERY_FOLLOWS = re.compile(rf"(?<=[`~])[\s>]*+{QUERY}")


class _Part(NamedTuple):
    start: int
    end: int
    text: str
    """A fence without its margin, which changes when it moves into a list."""


def parts_in(text: str) -> set[str]:
    return {part.text for part in _parts(NEWLINE.sub("\n", text.removeprefix(BOM)))}


def live_parts_in(text: str) -> set[str]:
    """We never write these, so they are the owner's even in a note that we have added to."""
    return {part for part in parts_in(text) if not part.isalnum() and inert(part) != part}


def inert_but(own: Container[str], text: str, disarm: Callable[[str], str] = str) -> str:
    """Like `inert`, but for the parts in `own`. `disarm` is a further step for all the rest."""
    text = NEWLINE.sub("\n", text)

    def is_changed(part: str, beside: str = "") -> bool:
        return not part.isalnum() and inert(disarm(part + beside)) != part + beside

    parts = [p for p in _parts(text) if p.text in own and not _QUERY_FOLLOWS.match(text, p.end)]
    if not any(is_changed(part.text) for part in parts):
        return inert(disarm(text))
    used = set(text)
    free = (chr(number) for number in _STAND_INS if chr(number) not in used)
    pieces, kept, position = [], {}, 0
    for part in parts:
        is_at_risk = part.start >= position and is_changed(part.text, f"\n\n{chr(_STAND_INS[0])}")
        if is_at_risk and (stand_in := next(free, None)):
            pieces += [text[position : part.start], stand_in]
            kept[ord(stand_in)], position = text[part.start : part.end], part.end
    return inert(disarm("".join([*pieces, text[position:]]))).translate(kept)


def _parts(text: str) -> Iterator[_Part]:
    """In order. The properties come as a whole, and then in their parts."""
    if head := PROPERTIES.match(text):
        yield _Part(0, head.end(), head[0])
    lines, position = text.split("\n"), 0
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for fence in read_fences(lines, head[0].count("\n") if head else 0):
        start, end = starts[fence.start], starts[fence.end] - 1
        comment = text.rfind("<!--", position, start)
        if comment >= 0 and text[comment - 1 : comment] in "\n" and text.find("-->", comment) > end:
            continue  # The fence is commented out, and so belongs to that part.
        yield from _inline_parts(text, position, start)
        if fence.is_closed:
            whole = "\n".join([fence.marker + fence.info, *fence.code, fence.marker])
            yield _Part(start, end, whole)
        position = end
    yield from _inline_parts(text, position, len(text))


def _inline_parts(text: str, start: int, end: int) -> Iterator[_Part]:
    """A word counts only between spaces, and not if it could open or close something."""
    for found in _PART.finditer(text, start, end):
        neighbours = (
            text[max(found.start() - 1, 0) : found.start()] + text[found.end() : found.end() + 1]
        )
        is_half = found["word"] and (neighbours.strip() or _HALF.search(found[0]))
        if not is_half and found[0].strip("`"):
            yield _Part(*found.span(), found[0])
