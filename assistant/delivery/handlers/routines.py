"""Effects on routines, and on when the owner hears from us."""

from assistant.attention.away import set_away
from assistant.attention.summary import next_runs
from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.routines import PutRoutine, SetAway, StaySilent
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.routines.notes import index_note, with_routine
from assistant.vault.names import note_name


class PutRoutineHandler(Handler[PutRoutine]):
    """It records no origin: a routine that the owner approved in full is the owner's."""

    def apply(self, writer: Writer) -> Receipt:
        path = self._path(writer)
        if self.context.vault.read(path) is None:
            writer.create(path, with_routine("", self.effect))
        else:
            writer.edit(path, lambda text: with_routine(text, self.effect))
        if not (routine := index_note(self.context, path, since=self.now)):
            raise AssistantError(f"{path} was deleted meanwhile.")
        return Receipt(text=f"Routine: {routine.name}, {next_runs(routine, self.now)}", note=path)

    def describe(self) -> str:
        routine = self.effect
        verb = "Replace" if routine.replace else "Add"
        about = filter(None, [routine.schedule, routine.zone, "paused" if routine.paused else ""])
        return f"{verb} the routine {routine.name} ({', '.join(about)}): “{routine.request}”"

    def _path(self, writer: Writer) -> str:
        """A new routine whose name is taken stands beside the other, unless they are the same."""
        named = [r.path for r in self.ledger.routines.all() if r.name == self.effect.name]
        if self.effect.replace and named:
            return named[0]
        stem = f"{self.paths.routines}/{note_name(self.effect.name)}"
        path, text = f"{stem}.md", self.context.vault.read(f"{stem}.md")
        is_free = text in (None, with_routine("", self.effect)) or writer.has_written(path)
        return path if is_free else f"{stem} {writer.key}.md"


class StaySilentHandler(Handler[StaySilent]):
    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return "Nothing to report"

    def is_safe_if_tainted(self) -> bool:
        return True


class SetAwayHandler(Handler[SetAway]):
    def apply(self, writer: Writer) -> Receipt:
        set_away(self.ledger, self.effect.until)
        return Receipt(text=self.describe())

    def describe(self) -> str:
        if not self.effect.until:
            return "Back: pings and digests go on"
        return f"Away until {self.show(self.effect.until)}: only your reminders ring, no digest"
