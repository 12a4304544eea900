"""Putting feeds on an outside host. Importing a module here loads neither httpx nor icalendar."""

from calendars.errors import CalendarError

__all__ = ["PushError"]


class PushError(CalendarError):
    """The host is out of reach, or refused. The message holds no password and no feed's address."""
