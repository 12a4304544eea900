"""Keeping a trace of each of our notes and folders, from turn to turn."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.context import Context
from assistant.domain.codec import decode, encode
from assistant.places.traces import INBOXES, Trace, is_note, resembles, trace_of
from assistant.vault.changes import is_under

_LOOKED_FOR = timedelta(days=3)
# File stamps come from a coarser clock.
_STAMP_LAG = 0.02


class Tracing:
    """The traces are a cache in the home. Without them a move is reported, and not followed."""

    def __init__(self, context: Context) -> None:
        self._context, self._ledger, self._vault = context, context.ledger, context.vault
        self._paths: dict[str, str] = vars(context.settings.paths)
        self.latest: dict[str, Trace] = {}
        """By the key in `[paths]`. After a restore, one may be of another path than ours."""
        with suppress(OSError, ValueError):
            self.latest = decode(dict[str, Trace], context.home.traces.read_bytes())
        self.changes = context.changes.follow(
            lambda rel: any(is_under(rel, p) or is_under(p, rel) for p in self._paths.values())
        )

    def of(self, key: str) -> Trace | None:
        trace = self.latest.get(key)
        return trace if trace and trace.path == self._paths[key] else None

    def renew(self, found: dict[str, str | None], now: datetime) -> None:
        """`found` has the identity of each place that is there."""
        traces, is_touched = {}, self.changes.is_stale
        with self.changes.looking():
            for key in self._paths:
                if identity := found[key]:
                    traces[key] = self._renewed(key, identity, is_touched, now)
                elif (trace := self.of(key)) and self._is_awaited(key, trace, now):
                    traces[key] = replace(trace, missed=trace.missed or now.timestamp())
        if traces != self.latest:
            seen = time.time() - _STAMP_LAG
            self.keep({k: replace(t, seen=seen) if found[k] else t for k, t in traces.items()})

    def keep(self, traces: dict[str, Trace]) -> None:
        self.latest = traces
        with suppress(OSError):  # A full disk must not stop what can go on without it.
            new = self._context.home.traces.with_suffix(".new")
            new.write_text(encode(traces), encoding="utf-8")
            new.replace(self._context.home.traces)

    def _is_awaited(self, key: str, trace: Trace, now: datetime) -> bool:
        is_asked = trace.path in self._ledger.faults.names_in("doubtful")
        is_recent = not trace.missed or now.timestamp() - trace.missed < _LOOKED_FOR.total_seconds()
        return key == "inbox" or is_asked or is_recent

    def _renewed(self, key: str, identity: str, is_touched: bool, now: datetime) -> Trace:
        path, old, whole = self._paths[key], self.of(key), key in INBOXES
        is_same = old and old.identity == identity and not old.missed
        if old and is_same and (is_note(path) or not is_touched):
            return old
        is_back = old and old.missed and key == "todo"
        if old and is_back and not resembles(self._vault, old, path, whole=whole):
            text = f"{path} was gone, and a new list was begun. If you moved yours, join the two."
            self._ledger.notices.for_digest(f"anew-{old.missed}", text, now)
        new = trace_of(self._vault, path, identity, whole=whole)
        if old and old.lines and not new.lines:  # A download empties the note first.
            new = replace(new, lines=old.lines)
        return replace(new, seen=old.seen if old else 0)
