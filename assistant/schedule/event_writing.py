"""Creating and splicing event notes."""

from collections.abc import Callable

from assistant.applying.writer import Writer
from assistant.domain.errors import AssistantError
from assistant.ledger.origins import edit_item
from assistant.schedule.event_index import calendar_named
from assistant.schedule.event_notes import event_note, read_event, spliced
from assistant.vault.names import keyed_name, note_name
from assistant.vault.places import spelled_as_in
from assistant.vault.properties import set_property
from calendars import CalendarError, Event


def calendar_folder(writer: Writer, calendar: str) -> str:
    context = writer.context
    name = calendar_named(context.ledger, note_name(calendar))
    return spelled_as_in(context.vault, f"{context.settings.paths.calendars}/{name}")


def create_note(writer: Writer, folder: str, event: Event, tag: str, **more: object) -> str:
    """The name holds no date, since notes are never moved and events are."""
    assert writer.request
    path = f"{folder}/{keyed_name(event.title, tag)}.md"
    writer.context.ledger.origins.record(writer.request, path)
    writer.create(path, event_note(event, request=writer.request, **more))
    return path


def change_note(
    writer: Writer, path: str, change: Callable[[Event], Event | None], **more: object
) -> Event | None:
    """Returns the event as changed, also when this is repeated after a crash."""
    context, journal = writer.context, writer.context.ledger.journal
    write = journal.find(writer.key, path) if writer.has_written(path) else None
    text = journal.text_before(write) if write else context.vault.read(path)
    try:
        if not (text and (old := read_event(path, text, context.settings))):
            raise CalendarError("It is deleted or cancelled.")
        new = change(old)
    except CalendarError as error:
        raise AssistantError(f"The event was not changed. {error}") from None
    after = spliced(text, old, new)
    for key, value in more.items():
        after = set_property(after, key, value)
    if not write and after != text:
        record_edit(writer, path)
        writer.put(path, text, after)
    return new


def record_edit(writer: Writer, path: str) -> None:
    ledger = writer.context.ledger
    if writer.request and ledger.requests.get(writer.request).tainted:
        ledger.origins.record(writer.request, edit_item(path))


def note_of(writer: Writer, uid: str) -> str | None:
    """A cancelled event's note too."""
    rows = sorted(writer.context.ledger.events.with_uid(uid), key=lambda row: row.gone)
    return next((row.path for row in rows if writer.context.vault.signature(row.path)), None)
