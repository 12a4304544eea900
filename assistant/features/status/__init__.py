"""Status.md and Today.md."""

from assistant.core.feature import Feature
from assistant.features.status.service import (
    ShowStatus,
    ShowStatusHandler,
    StatusHooks,
    StatusNote,
    TodayNote,
    alarm_on_bad_ledger,
    health,
    last_seen,
    name_of,
    needs_you,
    spending,
    written_by,
)
from assistant.phrases.rules import ANY, END, just

__all__ = [
    "FEATURE",
    "alarm_on_bad_ledger",
    "health",
    "last_seen",
    "name_of",
    "needs_you",
    "spending",
    "written_by",
]


FEATURE = Feature(
    phrases=[(ANY, rf"status\??{END}", just(ShowStatus()))],
    effects={ShowStatus: ShowStatusHandler},
    services=[TodayNote, StatusNote],
    hooks=StatusHooks(),
    templates=["status.md"],
)
