"""Adding or replacing a routine."""

from contextlib import suppress

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.attention.summary import next_runs
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import quoted
from assistant.ledger.routines import Routine
from assistant.routines.notes import NewRoutine, body_of, index_note, with_routine
from assistant.vault.names import note_name
from assistant.vault.places import spelled_as_in


class PutRoutine(Effect, NewRoutine):
    is_owners_alone = True

    kind: str = "put_routine"
    name: str
    replace: bool = False
    """Whether it may take the place of the routine with this name."""
    version: str = ""
    """The digest of the note that it replaces."""


class PutRoutineHandler(Handler[PutRoutine]):
    """It records no origin: a routine that the owner approved in full is the owner's."""

    def apply(self, writer: Writer) -> Receipt:
        if twin := self._twin(writer):
            text = f"Already there: {twin.name}, {next_runs(twin, self.now)}"
            return Receipt(text=text, note=twin.path)
        path = self._path(writer)
        if self.context.vault.read(path) is None:
            writer.create(path, with_routine("", self.effect))
        else:
            new = self.effect
            writer.replace(path, lambda text: with_routine(text, new), version=new.version)
        if not (routine := index_note(self.context, path, since=self.now)):
            raise AssistantError(f"{path} was deleted meanwhile.")
        return Receipt(text=f"Routine: {routine.name}, {next_runs(routine, self.now)}", note=path)

    def describe(self) -> str:
        routine = self.effect
        verb = "Replace" if routine.replace else "Add"
        about = filter(None, [routine.schedule, routine.zone, "paused" if routine.paused else ""])
        note = with_routine("", routine)
        if path := self._replaced():
            with suppress(AssistantError):
                note = with_routine(self.context.vault.read(path) or "", routine)
        return f"{verb} the routine {routine.name} ({', '.join(about)}): {quoted(body_of(note))}"

    def _replaced(self) -> str | None:
        named = (r.path for r in self.ledger.routines.all() if r.name == self.effect.name)
        return next(named, None) if self.effect.replace else None

    def _twin(self, writer: Writer) -> Routine | None:
        """One that does the same at the same times, whatever its name."""
        new = self.effect
        if new.replace or new.paused:
            return None
        schedule = f"{new.schedule} ({new.zone or self.context.settings.zone})".casefold()
        for old in self.ledger.routines.all():
            is_same = (old.schedule.casefold(), old.request) == (schedule, new.request.strip())
            if is_same and old.state == "active" and not writer.has_written(old.path):
                return old if self.context.vault.signature(old.path) else None
        return None

    def _path(self, writer: Writer) -> str:
        """A new routine whose name is taken stands beside the other."""
        if replaced := self._replaced():
            return replaced
        stem = f"{self.paths.routines}/{note_name(self.effect.name)}"
        path = spelled_as_in(self.context.vault, f"{stem}.md")
        text = self.context.vault.read(path)
        is_free = text in (None, with_routine("", self.effect)) or writer.has_written(path)
        return path if is_free else f"{stem} {writer.key}.md"
