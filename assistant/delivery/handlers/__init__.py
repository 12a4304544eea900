"""One handler for each kind of effect."""

from datetime import datetime
from typing import Any

from assistant.context import Context
from assistant.delivery.handlers import conversation, events, notes, outside, todos
from assistant.delivery.handlers.base import Handler
from assistant.domain import effects
from assistant.ledger.requests import Record

HANDLERS: dict[type, type[Handler[Any]]] = {
    effects.AddTodo: todos.AddTodoHandler,
    effects.ChangeTodo: todos.ChangeTodoHandler,
    effects.TidyTodos: todos.TidyTodosHandler,
    effects.AddGoals: notes.AddGoalsHandler,
    effects.WriteReport: notes.WriteReportHandler,
    effects.Draft: notes.DraftHandler,
    effects.Remember: notes.RememberHandler,
    effects.AddEvent: events.AddEventHandler,
    effects.ImportEvents: events.ImportEventsHandler,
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
