"""Events, recurrence and iCalendar feeds.

`calendars.feed` and `calendars.importing` load icalendar, so they are not imported here.
"""

from calendars.clock import zone
from calendars.errors import CalendarError
from calendars.event import Event, Occurrence
from calendars.wording import describe_rule, parse_rule

__all__ = ["CalendarError", "Event", "Occurrence", "describe_rule", "parse_rule", "zone"]
