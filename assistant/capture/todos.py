"""To-dos: from a phrase, from a pasted list and from a jotted line."""

import re

from assistant.capture.fields import Fields, take_fields
from assistant.capture.labels import check_is_entry
from assistant.capture.outline import MAX_ENTRIES, Entry, as_title, lines_of, outline, take_heading
from assistant.dates import Due, Repeat, find_due, read_due
from assistant.dates.values import Doubt, Locale
from assistant.effects.todos import AddTodo

_NOTHING = "The to-do is empty. Write it after the colon, or paste a list below."
_BRACKETED_DUE = re.compile(r"\(((?:due|by|bis|fällig) [^()]{1,40})\)$", re.IGNORECASE)


def labelled_todo(words: str, details: tuple[str, ...], locale: Locale) -> AddTodo:
    check_is_entry(words)
    return todo(words, details, locale)


def todo(words: str, details: tuple[str, ...], locale: Locale) -> AddTodo:
    fields = take_fields(words.removesuffix(", please").removesuffix(", bitte"))
    text, tags = _trailing_tags(fields.rest)
    due = _due(text, fields, locale)
    if not (title := " ".join([as_title(due.title), *tags]).strip()):
        raise Doubt(_NOTHING)
    repeat = fields.repeat or _tasks_words(due.repeat)
    return AddTodo(
        title=title, priority=fields.priority, due=due.day, repeat=repeat, details=details
    )


def pasted_todos(same_line: list[str], below: list[str], locale: Locale) -> tuple[AddTodo, ...]:
    """One to-do for each open entry. An odd date in one of them does not hold up the list."""
    entries = outline(same_line) + outline(below, bullets_nest=False)
    if not entries:
        raise Doubt(_NOTHING)
    if len(entries) > MAX_ENTRIES:
        raise Doubt(f"The list has more than {MAX_ENTRIES} entries. Paste it in parts.")
    wanted = [entry for entry in entries if not entry.ticked and not _is_heading(entry)]
    if not wanted:
        raise Doubt("The list has no open entry. Untick what is still to do.")
    return tuple(_lenient_todo(entry, locale) for entry in wanted)


def jotted_todos(words: str, locale: Locale) -> tuple[AddTodo, ...]:
    """One to-do for each open line or bullet, or one for a heading with prose below it.

    Words that are not surely a date stay in the title.
    """
    heading, lines = take_heading(lines_of(words))
    entries = outline(lines)
    if heading and not (entries and all(entry.bulleted for entry in entries)):
        entries = [Entry(heading, nested=lines)]
    wanted = [entry for entry in entries if not entry.ticked] or entries
    return tuple(_lenient_todo(entry, locale) for entry in wanted)


def _lenient_todo(entry: Entry, locale: Locale) -> AddTodo:
    try:
        return todo(entry.text, entry.details, locale)
    except Doubt:
        return _undated_todo(entry)


def _undated_todo(entry: Entry) -> AddTodo:
    try:
        fields = take_fields(entry.text)
    except Doubt:
        return AddTodo(title=entry.text, details=entry.details)
    title = entry.text if fields.due or fields.repeat else fields.rest or entry.text
    return AddTodo(title=title, priority=fields.priority, details=entry.details)


def _due(text: str, fields: Fields, locale: Locale) -> Due:
    if fields.due:
        return Due(text, fields.due)
    found = find_due(_BRACKETED_DUE.sub(r"\1", text), locale)
    if not found.day:
        found = Due(text)
    if fields.repeat and not found.day:
        # The Tasks plugin repeats only a task that has a date.
        return Due(text, read_due(fields.repeat.removesuffix(" when done"), locale))
    return found


def _is_heading(entry: Entry) -> bool:
    looks_like_one = entry.text.endswith(":") or entry.text.startswith(("# ", "## ", "### "))
    return looks_like_one and not entry.bulleted and not entry.nested


def _trailing_tags(text: str) -> tuple[str, list[str]]:
    words = text.split(" ")
    end = len(words)
    while end and words[end - 1].startswith("#"):
        end -= 1
    return " ".join(words[:end]), words[end:]


def _tasks_words(repeat: Repeat | None) -> str | None:
    return repeat.in_tasks_words() if repeat else None
