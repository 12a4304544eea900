"""One handler for each kind of effect."""

from datetime import datetime
from typing import Any

from assistant.context import Context
from assistant.delivery.handlers import (
    conversation,
    editing,
    event_changes,
    events,
    finding,
    notes,
    outside,
    routines,
    steering,
    todos,
    watches,
)
from assistant.delivery.handlers.base import Handler
from assistant.domain import calendar_effects, effects, routine_effects, watch_effects
from assistant.ledger.requests import Record

HANDLERS: dict[type, type[Handler[Any]]] = {
    effects.AddTodo: todos.AddTodoHandler,
    effects.ChangeTodo: todos.ChangeTodoHandler,
    effects.TidyTodos: todos.TidyTodosHandler,
    effects.AddGoals: notes.AddGoalsHandler,
    effects.WriteReport: notes.WriteReportHandler,
    effects.Draft: notes.DraftHandler,
    effects.Remember: steering.RememberHandler,
    effects.ChangeMemory: steering.ChangeMemoryHandler,
    effects.AddInstruction: steering.AddInstructionHandler,
    effects.SaveSkill: steering.SaveSkillHandler,
    effects.CreateNote: editing.CreateNoteHandler,
    effects.EditNote: editing.EditNoteHandler,
    effects.Find: finding.FindHandler,
    effects.AddEvent: events.AddEventHandler,
    effects.ImportEvents: events.ImportEventsHandler,
    calendar_effects.ChangeEvent: event_changes.ChangeEventHandler,
    calendar_effects.Snooze: event_changes.SnoozeHandler,
    routine_effects.PutRoutine: routines.PutRoutineHandler,
    routine_effects.StaySilent: routines.StaySilentHandler,
    routine_effects.SetAway: routines.SetAwayHandler,
    watch_effects.PutWatch: watches.PutWatchHandler,
    watch_effects.WatchMet: watches.WatchMetHandler,
    effects.CallOutside: outside.CallOutsideHandler,
    effects.FlagUrgent: conversation.FlagUrgentHandler,
    effects.AskOwner: conversation.AskOwnerHandler,
    effects.Control: conversation.ControlHandler,
    effects.ShowStatus: conversation.ShowStatusHandler,
    effects.ImportInbox: conversation.ImportInboxHandler,
}


def handler_for(
    context: Context, record: Record, effect: effects.Effect, now: datetime
) -> Handler[Any]:
    return HANDLERS[type(effect)](context, record, effect, now)
