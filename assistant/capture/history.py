"""Phrases for the history of instructions, skills and routines."""

from assistant.capture.rule import Phrase
from assistant.capture.values import Locale
from assistant.domain.effects import Effect
from assistant.domain.effects.conversation import Control
from assistant.domain.effects.history import RevertChange, ShowHistory
from assistant.domain.request import ID_PATTERN

_CHANGE = r"`?([0-9a-f]{7,40})`?"
_END = r"(?:,? (?:please|bitte))?[ .!]{0,4}"


def _show(_words: str, details: tuple[str, ...], _locale: Locale) -> Effect | None:
    return None if details else ShowHistory()


def _revert(change: str, details: tuple[str, ...], _locale: Locale) -> Effect | None:
    return None if details else RevertChange(change=change.lower())


def _undo(request: str, details: tuple[str, ...], _locale: Locale) -> Effect | None:
    return None if details else Control(action="undo", target=request.lower())


PHRASES: tuple[Phrase, ...] = (
    ("", rf"history\??{_END}", _show),
    ("de", rf"verlauf\??{_END}", _show),
    ("", rf"revert(?: change)?:? {_CHANGE}{_END}", _revert),
    ("de", rf"nimm (?:änderung )?{_CHANGE} zurück{_END}|{_CHANGE} zurücknehmen{_END}", _revert),
    ("", rf"revert:? `?((?a:{ID_PATTERN}))`?{_END}", _undo),
)
