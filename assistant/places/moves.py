"""Following our notes and folders when the owner renames or moves them, or changes `[paths]`."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from assistant.channels.inbox.baseline import pass_over
from assistant.context import Context
from assistant.domain.codec import decode, encode
from assistant.domain.errors import Unavailable
from assistant.duty import Backoff
from assistant.ledger.places import Place
from assistant.places.traces import (
    Trace,
    everything_in,
    identity_of,
    is_note,
    resembles,
    successors,
    trace_of,
)
from assistant.vault.changes import is_under
from assistant.vault.places import spelled_as_in

_INBOXES = ("inbox", "inbox_folder")
_WRITTEN_ANEW = ("status", "today", "log")
"""We may have made these again at the old path while sync was still moving their folder."""
_LOOKED_FOR = timedelta(days=3)
_SEVERAL = 3
# File stamps come from a coarser clock.
_STAMP_LAG = 0.02


class Moves:
    """The traces are a cache in the home. Without them a move is reported, and not followed."""

    def __init__(self, context: Context) -> None:
        self._context, self._ledger, self._vault = context, context.ledger, context.vault
        self._paths: dict[str, str] = vars(context.settings.paths)
        self._settings: dict[str, str] = vars(context.configured)
        self._traces: dict[str, Trace] = {}
        with suppress(OSError, ValueError):
            self._traces = decode(dict[str, Trace], context.home.traces.read_bytes())
        self._gone: set[str] = set()
        self._backoff = Backoff(2, 600)
        self._inside = context.changes.follow(
            lambda rel: any(is_under(rel, p) or is_under(p, rel) for p in self._paths.values())
        )
        self._elsewhere = context.changes.follow(
            lambda rel: bool(self._gone) and not self._inside.concerns(rel)
        )

    @property
    def next_look(self) -> float | None:
        """In seconds. Sync may bring the new name long after it has taken the old."""
        return self._backoff.remaining if self._gone else None

    def take_in_settings(self) -> None:
        """Call it first. What a new inbox already holds is noted, and not run."""
        known = self._ledger.places.all()
        with self._ledger.transaction():
            for key, path in self._paths.items():
                if key in known and known[key].path != path:
                    self._change_over(key, known[key].path, path)
                if known.get(key) != (place := Place(self._settings[key], path)):
                    self._ledger.places.put(key, place)

    def follow(self, now: datetime) -> bool:
        """True if something has moved. The context is then out of date, and so is this object."""
        found = {key: identity_of(self._vault, path) for key, path in self._paths.items()}
        gone = {key for key, identity in found.items() if not identity and self._is_sought(key)}
        if gone != self._gone:
            self._backoff.reset()
        self._gone = gone
        if not gone:
            self._report({}, now)
        elif self._elsewhere.is_stale or not self._backoff.remaining:
            with self._elsewhere.looking():
                choices = self._search()
                if moves := self._certain(choices):
                    self._move(moves, now)
                    return True
                self._require_some(found, choices)
                self._report(choices, now)
            self._backoff.fail()
        self._remember(found, now)
        return False

    def adopt_spellings(self) -> None:
        """A phone cannot hold both Inbox.md and the owner's inbox.md, so theirs is used."""
        for key, path in self._paths.items():
            if (spelled := spelled_as_in(self._vault, path)) != path:
                self._ledger.places.put(key, Place(self._settings[key], spelled))

    def _change_over(self, key: str, old: str, new: str) -> None:
        trace, is_inbox = self._traces.pop(key, None), key in _INBOXES
        is_same = trace and resembles(self._vault, trace, new, whole=is_inbox)
        if is_same or is_inbox or not identity_of(self._vault, old):
            self._ledger.places.relocate(old, new)
        if is_inbox and not is_same:
            pass_over(self._context, new)

    def _is_sought(self, key: str) -> bool:
        return key == "inbox" or key in self._traces

    def _trace(self, key: str) -> Trace | None:
        trace = self._traces.get(key)
        return trace if trace and trace.path == self._paths[key] else None

    def _search(self) -> dict[str, list[str]]:
        """Where each that is gone may be now."""
        unused = sorted(set(everything_in(self._vault)).difference(self._paths.values()))
        choices = {}
        for key in sorted(self._gone):
            trace = self._trace(key)
            alike = successors(self._vault, trace, unused, whole=key in _INBOXES) if trace else []
            # After a restore, the traces know of moves that the ledger has forgotten.
            last = self._traces[key].path if key in self._traces else self._paths[key]
            names = (last, self._paths[key], self._settings[key])
            namesakes = [p for name in names if (p := spelled_as_in(self._vault, name)) in unused]
            choices[key] = alike or namesakes[:1]
        return choices

    def _certain(self, choices: dict[str, list[str]]) -> dict[str, str]:
        wanted = [path for paths in choices.values() for path in paths]
        moves = {k: paths[0] for k, paths in choices.items() if len(paths) == 1}
        moves = {key: path for key, path in moves.items() if wanted.count(path) == 1}
        for key, path in list(moves.items()):
            moves = self._with_their_folder(PurePosixPath(self._paths[key]), path, moves) | moves
        return {key: path for key, path in moves.items() if self._is_allowed(key, path, moves)}

    def _with_their_folder(
        self, old: PurePosixPath, new: str, moves: dict[str, str]
    ) -> dict[str, str]:
        """Once a folder's notes have all gone to another, what is empty or unwritten goes too."""
        folder = PurePosixPath(new).parent
        places = {key: PurePosixPath(path) for key, path in (self._paths | moves).items()}
        behind = {key: path for key, path in places.items() if path.parent == old.parent}
        arrived = sum(path.parent == folder for path in places.values())
        is_left = not any(self._holds_notes(str(behind[k])) for k in behind.keys() - _WRITTEN_ANEW)
        if not (old.parent.name and folder != old.parent and arrived > 1 and is_left):
            return {}
        return {key: str(folder / path.name) for key, path in behind.items()}

    def _holds_notes(self, path: str) -> bool:
        if is_note(path):
            return bool(identity_of(self._vault, path))
        return any(map(is_note, self._vault.walk(path)))

    def _is_allowed(self, key: str, path: str, moves: dict[str, str]) -> bool:
        """As a setting would be. Nothing that we write may lie in the inbox."""
        settings = self._context.settings
        inboxes = {name: moves[name] for name in _INBOXES if name in moves}
        try:
            replace(settings, paths=replace(settings.paths, **inboxes | {key: path}))
        except ValueError:
            return False
        return True

    def _move(self, moves: dict[str, str], now: datetime) -> None:
        with self._ledger.transaction():
            for key, path in moves.items():
                self._ledger.places.relocate(self._paths[key], path)
                self._ledger.places.put(key, Place(self._settings[key], path))
            for old, new in {_difference(self._paths[key], path) for key, path in moves.items()}:
                text = f"{old} is now {new}, and the assistant has followed."
                self._ledger.notices.for_digest(f"moved-{now.date()}-{new}", text, now)

    def _require_some(self, found: dict[str, str | None], choices: dict[str, list[str]]) -> None:
        """A folder with none of our notes is another disk, or one that sync has yet to fill."""
        ours = [key for key in self._paths if key not in _WRITTEN_ANEW and self._trace(key)]
        if len(ours) >= _SEVERAL and not any(found[key] or choices.get(key) for key in ours):
            raise Unavailable(
                f"The vault folder {self._vault.root} holds none of the assistant's notes.",
                fix="Mount or restore it, or run `assistant init` to start afresh.",
            )

    def _report(self, choices: dict[str, list[str]], now: datetime) -> None:
        gone, doubtful = {}, {}
        missed = [key for key in choices if key not in _WRITTEN_ANEW and self._is_missed(key)]
        for key in missed:
            path, setting = self._paths[key], f"set paths.{key} in config.toml and restart"
            if len(choices[key]) > 1:
                places = " or ".join(choices[key][:5])
                doubtful[path] = (
                    f"{path} is gone, and may now be {places}. Rename the right one back,"
                    f" or {setting}."
                )
            elif key in ("inbox", "todo"):
                then = (
                    "No request is read from it"
                    if key == "inbox"
                    else "The next to-do begins a new list"
                )
                gone[path] = (
                    f"There is no {path}. {then}. If you moved it, move it back, or {setting}."
                )
        others = [self._paths[k] for k in missed if self._paths[k] not in gone | doubtful]
        text = f"Gone from the vault: {', '.join(others)}. If you moved that, move it back."
        if len(others) >= _SEVERAL:
            gone["several"] = text
        elif others:
            self._ledger.notices.for_digest(f"gone-{now:%Y-%m}-{others}", text, now)
        self._ledger.faults.replace("gone", gone | self._returned(), now, needs_owner=True)
        self._ledger.faults.replace("doubtful", doubtful, now, needs_owner=True)

    def _is_missed(self, key: str) -> bool:
        trace = self._trace(key)
        return key in _INBOXES or bool(trace and (trace.lines or trace.notes))

    def _returned(self) -> dict[str, str]:
        """Sync can bring a moved note back to its old path, and the owner may write there."""
        return {
            old: f"Both {old} and {path} exist, and only {path} is used. Move what you need into"
            f" one of them and delete the other, or set paths.{key} in config.toml."
            for key, path in self._paths.items()
            if (old := self._settings[key]) != path
            and key not in _WRITTEN_ANEW
            and not is_under(path, old)
            and identity_of(self._vault, old) != identity_of(self._vault, path)
            and self._holds_notes(old)
        }

    def _remember(self, found: dict[str, str | None], now: datetime) -> None:
        traces, is_touched = {}, self._inside.is_stale
        with self._inside.looking():
            for key, path in self._paths.items():
                trace = self._trace(key)
                if identity := found[key]:
                    traces[key] = self._renewed(key, identity, is_touched, now)
                elif trace:
                    missed = trace.missed or now.timestamp()
                    is_asked = path in self._ledger.faults.names_in("doubtful")
                    if (
                        key == "inbox"
                        or is_asked
                        or now.timestamp() - missed < _LOOKED_FOR.total_seconds()
                    ):
                        traces[key] = replace(trace, missed=missed)
        if traces != self._traces:
            seen = time.time() - _STAMP_LAG
            self._traces = {k: replace(t, seen=seen) if found[k] else t for k, t in traces.items()}
            with suppress(OSError):  # A full disk must not stop what can go on without it.
                new = self._context.home.traces.with_suffix(".new")
                new.write_text(encode(self._traces), encoding="utf-8")
                new.replace(self._context.home.traces)

    def _renewed(self, key: str, identity: str, is_touched: bool, now: datetime) -> Trace:
        path, old, whole = self._paths[key], self._trace(key), key in _INBOXES
        is_same = old and old.identity == identity and not old.missed
        if old and is_same and (is_note(path) or not is_touched):
            return old
        if (
            old
            and old.missed
            and key == "todo"
            and not resembles(self._vault, old, path, whole=whole)
        ):
            text = f"{path} was gone, and a new list was begun. If you moved yours, join the two."
            self._ledger.notices.for_digest(f"anew-{old.missed}", text, now)
        new = trace_of(self._vault, path, identity, whole=whole)
        if old and old.lines and not new.lines:  # A download empties the note first.
            new = replace(new, lines=old.lines)
        return replace(new, seen=old.seen if old else 0)


def _difference(old: str, new: str) -> tuple[str, str]:
    """A folder's move is told once, and not for each note in it."""
    one, other = PurePosixPath(old), PurePosixPath(new)
    is_folders = one.name == other.name and one.parent.name and other.parent.name
    return (str(one.parent), str(other.parent)) if is_folders else (old, new)
