"""Aiming a key at a pane, and pressing it if the pane is still as the owner was shown it."""

import time
from collections.abc import Callable
from contextlib import suppress

from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError
from assistant.extras.consoles.audit import Audit
from assistant.extras.consoles.effects import PressKey, Target
from assistant.extras.consoles.reading import Activity, activity, last_lines, question_in
from assistant.extras.consoles.survey import screens
from assistant.extras.consoles.tmux import Gone, Pane, Tmux

_EXPECTED_CHARACTERS = 200
_REACTION_SECONDS = 0.5


def aim(tmux: Tmux, name: str, expected: str = "") -> tuple[Target, list[str]]:
    """The target and its last lines. Without `expected`, its question or last line is taken."""
    pane, screen = _the_one(tmux, name)
    lines = last_lines(screen)
    _require_input(pane)
    expected = " ".join(last_lines(expected)) or question_in(lines) or "".join(lines[-1:])
    if not expected:
        raise AssistantError(f"{pane.name} shows nothing that a key could answer.")
    if expected not in " ".join(lines):
        raise AssistantError(f"The last lines of {pane.name} do not hold the expected text.")
    target = Target(
        id=pane.id,
        name=pane.name,
        tty=pane.tty,
        pid=pane.pid,
        expected=expected[-_EXPECTED_CHARACTERS:],
        ending=_ending(lines),
    )
    return target, lines


def press(tmux: Tmux, action: PressKey, audit: Audit, commit: Callable[[], None]) -> str | None:
    """Returns the screen afterwards, or None if the pane has closed.

    `commit` is called once all is in order, and before the key can have been pressed.
    """
    try:
        pane, before = _verified(tmux, action.target)
    except AssistantError as error:
        audit.add("refused", reason=str(error))
        raise
    commit()
    audit.add("pressing", before=_hash(before))
    tmux.press(pane, action.key)
    time.sleep(_REACTION_SECONDS)
    after = None
    with suppress(Gone):
        after = tmux.screen(pane)
    audit.add("pressed", before=_hash(before), after=None if after is None else _hash(after))
    return after


def _the_one(tmux: Tmux, name: str) -> tuple[Pane, str]:
    """A name for several panes will do if just one of them is blocked."""
    found = list(screens(tmux, tmux.named(name)).items())
    blocked = [each for each in found if activity(*each, has_moved=False) == Activity.BLOCKED]
    for choice in (found, blocked):
        if len(choice) == 1:
            return choice[0]
    if not found:
        raise Gone(f"{name} is gone.")
    names = ", ".join(pane.name for pane, _ in found)
    raise AssistantError(f"“{name}” has several panes.", fix=f"Name one of: {names}.")


def _verified(tmux: Tmux, target: Target) -> tuple[Pane, str]:
    found = screens(tmux, [pane for pane in tmux.panes() if pane.id == target.id])
    if not found:
        raise Gone(f"{target.name} is gone.")
    [(pane, screen)] = found.items()
    if (pane.tty, pane.pid) != (target.tty, target.pid):
        raise AssistantError(f"{target.name} is no longer the terminal that you approved.")
    _require_input(pane)
    lines = last_lines(screen)
    if target.expected not in " ".join(lines):
        raise AssistantError(f"{target.name} no longer shows the expected text.")
    # The text may linger above a new question, or be asked again about something else.
    if _ending(lines) != target.ending:
        raise AssistantError(f"{target.name} has moved on since the key was proposed.")
    return pane, screen


def _require_input(pane: Pane) -> None:
    if obstacle := "has ended" if pane.is_dead else pane.obstacle:
        raise AssistantError(f"{pane.name} {obstacle}.")


def _ending(lines: list[str]) -> str:
    return digest("\n".join(lines))


def _hash(screen: str) -> str:
    return digest(screen, 64)
