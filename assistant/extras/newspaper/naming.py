"""What an edition is called."""

from datetime import date

DRAFT_FILE = "edition.epub"
"""In the run folder, between the worker and delivery."""
MEDIA_TYPE = "application/epub+zip"


def title_of(day: date, number: int) -> str:
    return f"Newspaper, {day:%a} {day.day} {day:%b %Y}{_counter(number)}"


def file_name(day: date, number: int) -> str:
    return f"Newspaper {day}{_counter(number)}.epub"


def _counter(number: int) -> str:
    return f" ({number})" if number > 1 else ""
