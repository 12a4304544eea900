"""What the first call offers unasked, so that most requests need no second one.

A tool names the words that point to it in `Tool.cues`, and a feature shows what those words may
mean through a `Preview`. Both get only the room that is left of the first call's allowance. A miss
costs one more call and nothing else, since `load_tools` leads to every tool.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from pydantic_ai.messages import ModelMessage, ToolCallPart

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.words import UMLAUTS
from assistant.worker.attachments import fenced
from assistant.worker.run import Run
from assistant.worker.tool import Tool

FIRST_CALL_BYTES = 8000

# The most that a protocol puts around a call: the model's name, limits, roles and cache markers.
_ENVELOPE_BYTES = 330
_PART_BYTES = 100
# A request is ordinary up to this size, with its thread, its links and its attachments.
_ORDINARY_BYTES = 1500
_ORDINARY_STANDING_BYTES = 2500
# Any other gets at least this much room, because its second call would be all the dearer.
_LEAST_ROOM = 1500
_POINTING_CHARACTERS = 2000


@frozen
class Preview:
    """What a feature's listing tool would find for the request's words. It goes into `PROMPT`.

    It is shown whole or not at all, since half a list would hide that the words are ambiguous.
    Like a memory, it does not count as an opened note, so a run that begins tainted gets none.
    """

    label: str
    lines: Callable[[Run, str], Sequence[str]]
    """Is given the owner's words. It must not taint, so it gives nothing foreign or private."""
    tools: tuple[str, ...] = ()
    """The names of the tools that act on these lines, and are offered with them."""


class Allowance:
    """The bytes that are left in the first call."""

    def __init__(self, needed: int, brought: int, standing: int = 0) -> None:
        """`needed` is the call without anything spare. The request itself `brought` some of it,
        and some is the owner's `standing` instructions and goals.
        """
        self._room = max(FIRST_CALL_BYTES - needed, 0)
        if brought > _ORDINARY_BYTES or standing > _ORDINARY_STANDING_BYTES:
            self._room = max(self._room, _LEAST_ROOM)

    def take(self, size: int) -> bool:
        """Whether it fits. If so, that room is gone."""
        fits = size <= self._room
        self._room -= size if fits else 0
        return fits


def offer(
    run: Run, previews: Iterable[Preview], tools: Sequence[Tool], allowance: Allowance
) -> list[str]:
    """Offers those of the further `tools` that the request points to, and returns the previews."""
    words, sections, chosen = _pointing_words(run), [], list[Tool]()
    for preview in () if run.progress.tainted else previews:
        if lines := _lines(run, preview, words):
            section = fenced(preview.label, "\n".join(lines))
            acting = [tool for tool in tools if tool.name in preview.tools and tool not in chosen]
            if allowance.take(text_bytes(section) + sum(map(tool_bytes, acting))):
                sections.append(section)
                run.progress.previews.update(lines)
                chosen += acting
    files = (each.name for each in run.ledger.requests.attachments(run.record.id))
    text = " ".join([words, *files])
    hits = {tool.name: count_cues(tool.cues, text) for tool in tools if tool not in chosen}
    for tool in sorted(tools, key=lambda tool: -hits.get(tool.name, 0)):
        if hits.get(tool.name) and allowance.take(tool_bytes(tool)):
            chosen.append(tool)
    # A later attempt keeps the list that its saved steps were made with.
    if not run.progress.calls:
        run.progress.offered[:0] = [t.name for t in chosen if t.name not in run.progress.offered]
    return sections


def count_cues(cues: str, text: str) -> int:
    """How many of the cues stand in the text. `Tool.cues` has their format."""
    folded = _folded(text.replace("*", " "))
    return sum(_has_cue(cue, folded) for cue in map(_folded, cues.split(",")) if cue)


def call_bytes(texts: Iterable[str], tools: Iterable[Tool]) -> int:
    """The size of a call's body. It errs high, by a few percent."""
    return _ENVELOPE_BYTES + sum(map(text_bytes, texts)) + sum(map(tool_bytes, tools))


def text_bytes(text: str) -> int:
    """As JSON, with the empty line that follows it."""
    return _json_bytes(text) + 2 if text else 0


def tool_bytes(tool: Tool) -> int:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return _json_bytes({"type": "function", "function": function}) + 2


def history_bytes(messages: Iterable[ModelMessage]) -> int:
    parts = (part for message in messages for part in message.parts)
    texts = (
        part.args_as_json_str() if isinstance(part, ToolCallPart) else getattr(part, "content", "")
        for part in parts
    )
    return sum(_PART_BYTES + text_bytes(str(text)) for text in texts)


def _json_bytes(value: object) -> int:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode(errors="replace"))


def _pointing_words(run: Run) -> str:
    """The turn before counts too, because "Friday, then" points to nothing by itself."""
    said = [run.record.text, run.record.subject, *(each.text for each in run.thread[-2:-1])]
    return "\n".join(filter(None, said))[:_POINTING_CHARACTERS]


def _lines(run: Run, preview: Preview, words: str) -> list[str]:
    with suppress(AssistantError):  # The listing tool says what is wrong, if it is needed.
        return [run.redact(line) for line in preview.lines(run, words)]
    return []


def _has_cue(cue: str, text: str) -> bool:
    start, end = ("" if edge == "*" else " " for edge in (cue[0], cue[-1]))
    return f"{start}{cue.strip('*')}{end}" in f" {text} "


def _folded(text: str) -> str:
    """Words in lower case with one space between them, and with umlauts spelled out."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(UMLAUTS)
    return " ".join(re.findall(r"[\w*]+", text))
