"""Disarming the addresses in what a run has staged."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import Any

from assistant.domain.effect import Effect
from assistant.domain.value import Value
from assistant.effects.editing import CreateNote, EditNote
from assistant.effects.reports import Draft
from assistant.web.addresses import key


def disarmed(effect: Effect, disarm: Callable[[str], str]) -> Effect:
    """Every text in it, however deep, but for the fields that it wants verbatim."""
    if isinstance(effect, CreateNote | EditNote) and effect.final:
        return effect
    changed: Effect = _disarmed(effect, disarm)
    return changed


def is_misaddressed(draft: Draft, known: Container[str]) -> bool:
    return any(key(address) not in known for address in draft.to.split(",") if address)


def as_text(draft: Draft) -> str:
    """A draft's link holds its whole text, and one tap would address that to a stranger."""
    why = (
        f"the address {draft.to} may come from a stranger"
        if draft.to
        else "it was written after reading both your notes and a stranger's text"
    )
    return (
        f"## Draft: {draft.subject}\n\n"
        f"It has no link, because {why}. "
        f"Check it before you copy the text.\n\n{draft.body}"
    )


def _disarmed(value: Any, disarm: Callable[[str], str]) -> Any:
    if isinstance(value, Effect | Value):
        kept = value.verbatim if isinstance(value, Effect) else ()
        loose = {name: inner for name, inner in vars(value).items() if name not in kept}
        return replace(value, **{name: _disarmed(inner, disarm) for name, inner in loose.items()})
    if isinstance(value, dict):
        return dict(_disarmed(item, disarm) for item in value.items())
    if isinstance(value, tuple | list):
        return type(value)(_disarmed(item, disarm) for item in value)
    return disarm(value) if isinstance(value, str) else value
