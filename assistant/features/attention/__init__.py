"""What may ring, and the digest that gathers the rest."""

from assistant.core.feature import Feature, NoteSection
from assistant.features.attention.digest import (
    TAKEOVER,
    THE_DAY,
    TODAY,
    DigestSection,
    DigestService,
    ToldInFull,
)
from assistant.features.attention.pings import (
    AWAY,
    CHOSEN_HOURS,
    DAY_NUMBER,
    PHRASES,
    AttentionSettings,
    FlagUrgent,
    FlagUrgentHandler,
    Hours,
    PingService,
    SetAway,
    SetAwayHandler,
    away_lines,
    configured_hours,
    day_of_return,
    hours_in_force,
)
from assistant.features.attention.report import ActivityTable, attention_spent, chart

__all__ = [
    "AWAY",
    "CHOSEN_HOURS",
    "DAY_NUMBER",
    "FEATURE",
    "ActivityTable",
    "AttentionSettings",
    "DigestSection",
    "FlagUrgent",
    "Hours",
    "SetAway",
    "ToldInFull",
    "attention_spent",
    "chart",
    "configured_hours",
    "day_of_return",
    "hours_in_force",
]

FEATURE = Feature(
    settings={"attention": AttentionSettings},
    phrases=PHRASES,
    effects={SetAway: SetAwayHandler, FlagUrgent: FlagUrgentHandler},
    services=[PingService, DigestService],
    status=[NoteSection("", away_lines), THE_DAY],
    today=TODAY,
    provides=[TAKEOVER],
    commands="assistant.features.attention.commands",
)
