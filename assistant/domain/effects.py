"""What a rule or a worker wants done. Effects are plain values; only delivery applies them."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, JsonValue, NaiveDatetime

from assistant.domain.calendar_effects import ChangeEvent, Snooze
from assistant.domain.routine_effects import PutRoutine, SetAway, StaySilent
from assistant.domain.value import Value
from assistant.domain.watch_effects import PutWatch, WatchMet

Priority = Literal["high", "medium", "low"]

# Stored as ISO text, where a day stays a day and midnight stays a time.
Moment = Annotated[date, Field(strict=True)] | NaiveDatetime


class AddTodo(Value):
    kind: Literal["add_todo"] = "add_todo"
    title: str
    priority: Priority = "medium"
    due: date | None = None
    repeat: str | None = None
    """In the Tasks plugin's words, such as "every 2 weeks"."""
    goal: str | None = None
    details: tuple[str, ...] = ()
    """Lines that are indented under the task."""


class ChangeTodo(Value):
    """Fields left at None stay as they are."""

    kind: Literal["change_todo"] = "change_todo"
    ref: str
    status: Literal["done", "cancelled"] | None = None
    due: date | Literal["none"] | None = None
    priority: Priority | None = None


class TidyTodos(Value):
    kind: Literal["tidy_todos"] = "tidy_todos"
    action: Literal["sort", "archive"]


class AddGoals(Value):
    kind: Literal["add_goals"] = "add_goals"
    goals: tuple[str, ...]


class AddEvent(Value):
    """An event, or with `remind` a reminder. A `start` without a time means all day."""

    kind: Literal["add_event"] = "add_event"
    title: str
    start: Moment
    end: Moment | None = None
    """For an all-day event, its last day."""
    zone: str | None = None
    """An IANA name. None: the owner's zone."""
    repeat: str | None = None
    """An RFC 5545 rule, such as "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"."""
    location: str = ""
    details: str = ""
    remind: bool = False
    calendar: str = "personal"


class ImportEvents(Value):
    """Every event of the .ics files that came with the request."""

    kind: Literal["import_events"] = "import_events"
    calendar: str = "personal"


class WriteReport(Value):
    kind: Literal["write_report"] = "write_report"
    title: str
    body: str


class Remember(Value):
    kind: Literal["remember"] = "remember"
    text: str


class ChangeMemory(Value):
    kind: Literal["change_memory"] = "change_memory"
    old: str
    new: str = ""
    """Empty: forget it."""


class AddInstruction(Value):
    kind: Literal["add_instruction"] = "add_instruction"
    text: str


class SaveSkill(Value):
    kind: Literal["save_skill"] = "save_skill"
    name: str
    description: str
    body: str
    replace: bool = False


class CreateNote(Value):
    kind: Literal["create_note"] = "create_note"
    path: str
    body: str


class EditNote(Value):
    kind: Literal["edit_note"] = "edit_note"
    path: str
    old: str = ""
    """Text that the note holds exactly once. Empty: `new` is appended."""
    new: str = ""


class Find(Value):
    """Only a rule makes this: its results include private notes."""

    kind: Literal["find"] = "find"
    query: str


class CallOutside(Value):
    """A call to a tool of an outside MCP server, which the owner must approve."""

    kind: Literal["call_outside"] = "call_outside"
    server: str
    tool: str
    arguments: dict[str, JsonValue]


class FlagUrgent(Value):
    kind: Literal["flag_urgent"] = "flag_urgent"
    text: str
    deadline: NaiveDatetime | None = None
    """Wall time in the owner's zone. None: right now."""


class AskOwner(Value):
    kind: Literal["ask_owner"] = "ask_owner"
    question: str
    default: str = ""


class Draft(Value):
    """A letter for the owner to send. The assistant never sends it."""

    kind: Literal["draft"] = "draft"
    to: str = ""
    subject: str
    body: str


Action = Literal["cancel", "retry", "undo", "approve", "reject"]


class Control(Value):
    """Only a rule makes this, from the owner's own words. No tool offers it to a model."""

    kind: Literal["control"] = "control"
    action: Action
    target: str


class ShowStatus(Value):
    kind: Literal["show_status"] = "show_status"


class ImportInbox(Value):
    """Take what the inbox already held at `init` as requests after all."""

    kind: Literal["import_inbox"] = "import_inbox"


Effect = Annotated[
    AddTodo
    | ChangeTodo
    | TidyTodos
    | AddGoals
    | AddEvent
    | ImportEvents
    | WriteReport
    | Remember
    | ChangeMemory
    | AddInstruction
    | SaveSkill
    | CreateNote
    | EditNote
    | Find
    | ChangeEvent
    | Snooze
    | PutRoutine
    | StaySilent
    | SetAway
    | PutWatch
    | WatchMet
    | CallOutside
    | FlagUrgent
    | AskOwner
    | Draft
    | Control
    | ShowStatus
    | ImportInbox,
    Field(discriminator="kind"),
]
