"""What a screen says about its pane. These are rules of thumb, and no key is pressed on them."""

import re
from enum import StrEnum

from assistant.extras.consoles.tmux import Pane

LAST_LINES = 12


class Activity(StrEnum):
    """In the order in which they need the owner."""

    BLOCKED = "blocked"
    WAITING = "waiting"
    WORKING = "working"
    IDLE = "idle"


_SHELLS = frozenset({"sh", "ash", "dash", "bash", "zsh", "fish", "ksh", "csh", "tcsh", "nu"})
_FRAME = re.compile(r"[\u2500-\u257f]")
_QUESTION = re.compile(
    r"""
      [\[(]\ ?(?:y|yes|j|ja)\ ?[/,|]\ ?(?:n|no|nein)\b.{0,60}[\])].{0,20}$
    | \b[yj]/n\b\W*$
    | \?(?:\ ?[\[(][^\])]{0,40}[\])])?:?$
    | \b(?:pass(?:word|wort|phrase|code)|username|login|pin|code|token)\b.{0,80}:$
    | ^(?:please\ )?(?:enter|choose|select|type)\b.{0,80}:$
    | \b(?:press|hit)\ \W?(?:enter|return|any\ key)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CHOICE = re.compile(r"([❯›>▶●→*] ?)?\d[.)] \S")
_BUSY = re.compile(r"\b(?:esc|ctrl[-+]c) to (?:interrupt|stop)\b", re.IGNORECASE)
_SHELL_PROMPT = re.compile(r"(?:[$#❯>»]|(?<!\d)(?<!\d )%)$|^[➜❯$] |^\S*@.{0,200}?[$#%] ")
_PROGRAM_PROMPT = re.compile(r"(?:[>❯›»$#]|^\(\w+\)|^In \[\d+\]:)$|^[>❯›] ")
_HINTS_BELOW = 3
"""The lines of help that may stand below a menu or an input box."""


def last_lines(screen: str) -> list[str]:
    """Without frames and empty lines."""
    lines = (" ".join(_FRAME.sub(" ", line).split()) for line in screen.split("\n"))
    return [line for line in lines if line][-LAST_LINES:]


def question_in(lines: list[str]) -> str | None:
    """One that is still open: it ends the screen, or only its choices follow."""
    if not lines:
        return None
    choices = [n for n, line in enumerate(lines) if _CHOICE.match(line)]
    is_menu = len(choices) > 1 and choices[-1] >= len(lines) - 1 - _HINTS_BELOW
    if is_menu and any(not lines[n][0].isdigit() for n in choices):
        above = lines[: choices[0]] or lines[:1]
        return next((line for line in reversed(above) if "?" in line), above[-1])
    is_asking = _QUESTION.search(lines[-1][-300:]) and not _is_input_box(lines[-1])
    return lines[-1] if is_asking else None


def activity(pane: Pane, screen: str, *, has_moved: bool) -> Activity:
    lines = last_lines(screen)
    last, bottom = "".join(lines[-1:]), lines[-1 - _HINTS_BELOW :]
    is_shell = pane.command.lstrip("-") in _SHELLS
    if pane.is_dead or (is_shell and _SHELL_PROMPT.search(last) and not has_moved):
        return Activity.IDLE
    if question_in(lines):
        return Activity.BLOCKED
    if has_moved or any(map(_BUSY.search, lines)):
        return Activity.WORKING
    if pane.is_full_screen or _PROGRAM_PROMPT.search(last) or any(map(_is_input_box, bottom)):
        return Activity.WAITING
    return Activity.WORKING


def _is_input_box(line: str) -> bool:
    return line in (">", "❯", "›") or line.startswith(("❯ ", "› ", '> Try "'))
