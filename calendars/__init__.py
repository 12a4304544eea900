"""Events, recurrence and iCalendar feeds.

`calendars.feed` and `calendars.importing` load icalendar, so they are not imported here.
"""

from calendars.event import CalendarError, Event, Occurrence, describe_rule, parse_rule, zone

__all__ = ["CalendarError", "Event", "Occurrence", "describe_rule", "parse_rule", "zone"]
