"""Events, recurrence and iCalendar feeds.

Every module is cheap to import: icalendar, httpx and h11 are imported where they are needed.
"""

from calendars.clock import CalendarError, zone
from calendars.event import Event, Occurrence
from calendars.repeat_words import describe_rule, parse_rule

__all__ = ["CalendarError", "Event", "Occurrence", "describe_rule", "parse_rule", "zone"]
