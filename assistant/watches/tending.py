"""Keeping the watches equal to their notes, and giving each its turn."""

from datetime import UTC, datetime, timedelta

from assistant.context import Context
from assistant.dates.values import Locale
from assistant.domain.errors import AssistantError
from assistant.domain.request import State
from assistant.domain.wording import show_time
from assistant.duty import Duty
from assistant.ledger.marks import WATCH_LINES
from assistant.vault.changes import is_under
from assistant.vault.inert import inert_line
from assistant.vault.names import title_of, wikilink
from assistant.vault.privacy import is_private
from assistant.vault.properties import set_property
from assistant.vault.scanning import noting_problem, originals_in
from assistant.vault.settling import Settling
from assistant.watches.life import Life
from assistant.watches.notes import last_day, read_watch
from assistant.watches.state import ASKED, WatchState, forget, load, save

_NOTE_BYTES = 20_000
_SYNC_LAG = timedelta(minutes=10)


class Watches(Duty):
    """A note that is empty or broken rests its watch, which forgets nothing."""

    name = "Watches"
    is_slow = True

    def __init__(self, context: Context, settle_seconds: float) -> None:
        super().__init__(context)
        self._folder = self.settings.paths.watches
        self._notes = context.changes.follow(lambda rel: is_under(rel, self._folder))
        self._settling = Settling(settle_seconds)
        self._lives: dict[str, Life] = {}
        """By path. Notes that say the same share one."""

    def tend(self, now: datetime) -> float | None:
        if self._notes.is_stale:
            with self._notes.looking():
                paths = originals_in(self.vault, self._folder)
                self._settling.notice(paths, self.vault)
                # Half an address is not fetched, nor half a condition judged.
                if (wait := max(self._settling.waits().values(), default=0)) > 0:
                    self._notes.touched = True
                    return wait
                with self.ledger.transaction():
                    self._scan(paths, now)
        try:
            for path, life in self._lives.items():
                life.advance(now)
                if life.is_done:
                    self._tick(path)
        except Exception:
            self._notes.touched = True  # what is in memory may be ahead of the ledger
            raise
        self._list(now)
        return 0 if self._notes.touched else None

    def _scan(self, paths: list[str], now: datetime) -> None:
        states = load(self.ledger)
        problems: dict[str, str] = {}
        lives: dict[str, Life] = {}
        ids: dict[str, str | None] = {}
        for path in sorted(paths, key=self.vault.saved_at, reverse=True):
            with noting_problem(problems, path):
                if (text := self.vault.read(path, _NOTE_BYTES)) and text.strip():
                    ids[path] = self._read(path, text, states, lives, now)
        for id, state in states.items():
            if id not in lives and (state.path in ids or state.path not in paths):
                self._forget(id, state, now)
        self.ledger.faults.replace("watch", problems, now, needs_owner=True)
        self._lives = {path: lives[id] for path, id in sorted(ids.items()) if id}

    def _read(
        self,
        path: str,
        text: str,
        states: dict[str, WatchState],
        lives: dict[str, Life],
        now: datetime,
    ) -> str | None:
        """Adds the note's watch to `lives` and returns its id, unless it is done."""
        settings, watch = self.settings, read_watch(text)
        if not watch or watch.id in lives:
            return watch.id if watch else None
        if watch.condition and is_private(self.context, path):
            raise AssistantError("It is private, so no model may judge its condition.")
        state = states.get(watch.id) or WatchState(self._asked(path, now), watch.address)
        if state.until_words != watch.until:
            until = last_day(watch, Locale.of(settings, now))
            state.until_words, state.until = watch.until, until.isoformat()
        state.path = path
        save(self.ledger, watch.id, state)
        lives[watch.id] = Life(self.context, watch, state)
        return watch.id

    def _asked(self, path: str, now: datetime) -> float:
        """A reply or mail that came between the asking and the first look is new."""
        asked: float | None = self.ledger.marks.get(ASKED + path)
        self.ledger.marks.set(ASKED + path, None)
        clock, saved = self.context.clock, self.vault.saved_at(path)
        age = min(max(datetime.now(UTC) - saved, timedelta()), _SYNC_LAG)
        return asked or min(clock.written_at(saved), now - age).timestamp()

    def _forget(self, id: str, state: WatchState, now: datetime) -> None:
        if state.request and self.ledger.requests.get(state.request).is_open:
            reason = "Its watch was changed or deleted."
            self.ledger.withdraw(state.request, State.CANCELLED, reason, now)
        forget(self.ledger, id)

    def _tick(self, path: str) -> None:
        """The note says that it is done, and the owner can untick it to start again."""
        if not self._settling.has_missed(path, self.vault) and (text := self.vault.read(path)):
            self.vault.write(path, set_property(text, "done", True), expected=text)
        self.context.changes.touch(path)

    def _list(self, now: datetime) -> None:
        lines = [
            f"- {wikilink(path, title_of(path))} · {inert_line(life.watch.terms)}, until"
            f" {show_time(life.state.last_day, now.date())}"
            + (f" · **broken:** {inert_line(life.state.broken)}" if life.state.broken else "")
            for path, life in self._lives.items()
            if not (life.is_done or life.state.expired) and path == life.state.path
        ]
        self.ledger.marks.set(WATCH_LINES, lines or None)
