class CalendarError(ValueError):
    """Something is wrong with an event, a rule or a file. The message is fit to show its owner."""
