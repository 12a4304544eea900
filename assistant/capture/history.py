"""Phrases for the history of instructions, skills and routines."""

from assistant.capture.rule import ANY, END, Phrase, alone, just
from assistant.dates.values import Locale
from assistant.improve.history.reverting import RevertChange, ShowHistory

_CHANGE = r"`?([0-9a-f]{7,40})`?"


@alone
def _revert(change: str, _locale: Locale) -> RevertChange:
    return RevertChange(change=change.lower())


PHRASES: tuple[Phrase, ...] = (
    (ANY, rf"history\??{END}", just(ShowHistory())),
    ("de", rf"verlauf\??{END}", just(ShowHistory())),
    (ANY, rf"revert(?: change)?:? {_CHANGE}{END}", _revert),
    ("de", rf"nimm (?:änderung )?{_CHANGE} zurück{END}|{_CHANGE} zurücknehmen{END}", _revert),
)
