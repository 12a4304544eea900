"""The phrases that look through the open tasks: "done: passport" and "what's due this week?"."""

import re
from datetime import date
from typing import Any, TypeVar

from assistant.base.errors import AssistantError
from assistant.base.subprocesses import call_by_name, run_in_subprocess
from assistant.base.text import shorten
from assistant.core.handler import Handler, Writer, handler_for
from assistant.dates.periods import read_period, show_period
from assistant.dates.values import Doubt, Locale
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.ledger.state import StateMap
from assistant.phrases.outline import as_title
from assistant.phrases.rules import ANY, ASKED, WHAT_IS, Phrase, alone
from assistant.vault.inert import readable
from assistant.vault.links import wikilink
from assistant.vault.privacy import is_private
from assistant.vault.tasks import Task

_CHOSEN = StateMap[Effect | None]("todos:chosen", None)
"""By effect, the change that its words came to. A repeat would no longer find the task open."""
_SHOWN = 30

E = TypeVar("E")


class _Finder(Handler[E]):
    def find(self, function: str, *arguments: object) -> Any:
        name, context = f"{__package__}.finding:{function}", self.context
        return run_in_subprocess(call_by_name, name, context.home, context.settings, *arguments)

    def listed(self, found: list[tuple[str, Task]]) -> tuple[str, ...]:
        lines = tuple(self._line(*each) for each in found[:_SHOWN])
        return (*lines, f"and {len(found) - _SHOWN:,} more") if found[_SHOWN:] else lines

    def _line(self, path: str, task: Task) -> str:
        """By its link, the line is withheld from models if the note is private. As in the digest,
        such a task's words do not leave the vault."""
        words, note = shorten(readable(task.description), 200), wikilink(path)
        if path == self.paths.todo:
            note = ""
        elif self.record.reply_to is not None and is_private(self.context, path):
            words, note = "A task in a private note", ""
        when = ""
        if day := task.due or task.scheduled:
            verb = "due" if task.due else "scheduled"
            when = f"{'overdue since' if day < self.now.date() else verb} {self.show(day)}"
        return " · ".join(filter(None, (words, when, note)))


class TickTodo(Effect):
    is_owners_alone = True
    only_marks = True
    is_minor = True
    quotes_private_notes = True

    kind: str = "tick_todo"
    words: str


class TickTodoHandler(_Finder[TickTodo]):
    def apply(self, writer: Writer) -> Receipt:
        words, chosen = self.effect.words, _CHOSEN[writer.key]
        change = self.ledger.state.get(chosen) or self.find("to_tick", words)
        if isinstance(change, Effect):
            self.ledger.state.set(chosen, change)
            return handler_for(self.context, self.record, change, self.now).apply(writer)
        is_several, found = change
        text = f"No open to-do matches “{words}”, so nothing was ticked."
        if is_several:
            text = (
                f"Several open to-dos match “{words}”, so nothing was ticked. Which do you mean?"
                " Give more words, the whole title in quotes, or “in” and a link to its note."
            )
        elif found:
            text += " Do you mean one of these?"
        else:
            raise AssistantError(text)
        return Receipt(text=text, items=self.listed(found))

    def describe(self) -> str:
        return f"Tick the to-do “{self.effect.words}”"


class ShowDue(Effect):
    is_command = True
    is_minor = True
    quotes_private_notes = True

    kind: str = "show_due"
    first: date
    last: date
    """Before `first`, if only what is overdue is asked for."""


class ShowDueHandler(_Finder[ShowDue]):
    def apply(self, writer: Writer) -> Receipt:
        first, last, today = self.effect.first, self.effect.last, self.now.date()
        what = f"due {show_period(first, last, today)}, or " * (first <= last) + "overdue"
        items = self.listed(self.find("due", today, first, last))
        text = f"{what[0].upper()}{what[1:]}:" if items else f"Nothing is {what}."
        return Receipt(text=text, items=items)

    def describe(self) -> str:
        return "Show what is due"


def _tick(words: str, _locale: Locale) -> TickTodo:
    if not (title := as_title(words)):
        raise Doubt("It names no to-do. Write some of its words after the colon.")
    return TickTodo(words=title)


def _due(words: str, locale: Locale) -> ShowDue | None:
    rest = re.sub(r"^(?:by|until|bis(?: zum)?) ", "", words, flags=re.IGNORECASE)
    if not (days := read_period(rest or "today", locale)):
        return None
    return ShowDue(first=days[0] if rest == words else locale.now.date(), last=days[1])


def _overdue(_words: str, _locale: Locale) -> ShowDue:
    return ShowDue(first=date.max, last=date.min)


_DAYS = r"([^?]{1,40}?)"
_FAELLIG = "f(?:ä|ae)llig"
QUESTIONS: tuple[Phrase, ...] = (
    (ANY, r"done ?:(.*)", alone(_tick)),
    ("de", r"erledigt ?:(.*)", alone(_tick)),
    ("en", rf"{WHAT_IS} due(?: {_DAYS})?{ASKED}", alone(_due)),
    ("en", rf"{WHAT_IS} overdue{ASKED}", alone(_overdue)),
    ("de", rf"was (?:ist|wird) (?:{_DAYS} )?{_FAELLIG}{ASKED}", alone(_due)),
    ("de", rf"was ist (?:ü|ue)ber{_FAELLIG}{ASKED}", alone(_overdue)),
)
