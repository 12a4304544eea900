"""The digest's hour, the quiet hours and journeys, which the owner sets from any channel."""

from assistant.core.feature import Feature, NoteSection
from assistant.features.times import effects
from assistant.features.times.phrases import PHRASES, TimesHooks
from assistant.features.times.service import TimesReader, TravelClock, journey_lines, set_clock

__all__ = ["FEATURE", "set_clock"]

FEATURE = Feature(
    phrases=PHRASES,
    effects={
        effects.SetTimes: effects.SetTimesHandler,
        effects.RefuseSetting: effects.RefuseSettingHandler,
    },
    services=[TimesReader, TravelClock],
    hooks=TimesHooks(),
    status=[NoteSection("", journey_lines)],
    tools="assistant.features.times.tools",
)
