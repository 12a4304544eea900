"""Instructions, goals and memories. They are added unasked, so they are clean and small."""

import re
from collections.abc import Sequence

from assistant.domain.errors import AssistantError
from assistant.vault.goals import Goal, parse_goals
from assistant.vault.properties import read_properties
from assistant.worker.context.fence import clip
from assistant.worker.reading import is_foreign
from assistant.worker.run import Run

INSTRUCTION_BYTES = 1000
GOAL_BYTES = 400
MEMORY_BYTES = 600

_COMMENT = re.compile(r"%%.*?%%|<!--.*?-->", re.DOTALL)
_CALLOUT = re.compile(r"^> ?\[!.*(?:\n>.*)*", re.MULTILINE)
_HEADING = re.compile(r"#+ ")


def instructions(run: Run) -> str:
    path = run.settings.paths.instructions
    lines = [line for line in _lines(_clean_text(run, path)) if not line.startswith("# ")]
    return _section("The owner's standing instructions", lines, INSTRUCTION_BYTES, path)


def read_goals(run: Run) -> list[Goal]:
    path = run.settings.paths.goals
    return parse_goals(_clean_text(run, path), path)


def goals(run: Run) -> str:
    lines = [f"- {goal.title}" for goal in read_goals(run)]
    return _section("The owner's goals", lines, GOAL_BYTES, run.settings.paths.goals)


def memories(run: Run) -> str:
    """Those that share most words with the request come first, and then the newest."""
    path = run.settings.paths.memory
    wanted = _words(run.record.text)
    lines = [line for line in _lines(_clean_text(run, path)) if not _HEADING.match(line)]
    ranked = sorted(lines, key=lambda line: len(wanted & _words(line)))[::-1]
    return _section("You remember", ranked, MEMORY_BYTES, path)


def _clean_text(run: Run, path: str) -> str:
    """Nothing of a note that is foreign or unreadable, which must not stop the request."""
    try:
        text = run.vault.read(path) or ""
        return "" if is_foreign(run, path, text) else text
    except AssistantError:
        return ""


def _lines(text: str) -> list[str]:
    _, body = read_properties(text)
    body = _CALLOUT.sub("", _COMMENT.sub("", body))
    return [line.rstrip() for line in body.splitlines() if line.strip(" \t-*")]


def _words(text: str) -> set[str]:
    """By their first letters, so that "flights" meets "flight"."""
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold())}


def _section(title: str, lines: Sequence[str], limit: int, path: str) -> str:
    text = "\n".join(lines)
    shown = clip(text, limit, mark=f"[More with read_note: {path}]")
    return f"{title}:\n{shown}" if text else ""
