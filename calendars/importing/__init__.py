"""Events from an iCalendar file that another program wrote."""

from calendars.importing.components import MAX_BYTES
from calendars.importing.reader import Imported, read_events

__all__ = ["MAX_BYTES", "Imported", "read_events"]
