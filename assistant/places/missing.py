"""Telling the owner of our notes and folders that are gone, and could not be followed."""

from datetime import datetime

from assistant.context import Context
from assistant.domain.errors import Unavailable
from assistant.ledger.faults import MISPLACED
from assistant.places.traces import INBOXES, SYNC_SECONDS, WRITTEN_ANEW, holds_notes, identity_of
from assistant.places.tracing import Tracing
from assistant.vault.changes import is_under

_SEVERAL = 3


class Missing:
    """`choices` has, for the key of each place that is gone, the paths where it may be now."""

    def __init__(self, context: Context, traces: Tracing) -> None:
        self._ledger, self._vault, self._traces = context.ledger, context.vault, traces
        self._paths: dict[str, str] = vars(context.settings.paths)
        self._settings: dict[str, str] = vars(context.configured)

    def require_some(self, found: dict[str, str | None], choices: dict[str, list[str]]) -> None:
        """A folder with none of our notes is another disk, or one that sync has yet to fill."""
        ours = [key for key in self._paths if key not in WRITTEN_ANEW and self._traces.of(key)]
        if len(ours) >= _SEVERAL and not any(found[key] or choices.get(key) for key in ours):
            raise Unavailable(
                f"The vault folder {self._vault.root} holds none of the assistant's notes.",
                fix="Mount or restore it, or run `assistant init` to start afresh.",
            )

    def report(self, choices: dict[str, list[str]], now: datetime) -> None:
        gone, doubtful, others = {}, {}, []
        for key in filter(self._is_missed, choices):
            path, setting = self._paths[key], f"set paths.{key} in config.toml and restart"
            if len(choices[key]) > 1:
                doubtful[path] = (
                    f"{path} is gone, and may now be {' or '.join(choices[key][:5])}. Rename the"
                    f" right one back, or {setting}."
                )
            elif choices[key] and key == "todo":
                doubtful[path] = f"New to-dos wait until {choices[key][0]} is back at {path}."
            elif key in ("inbox", "todo"):
                then = (
                    "No request is read from it"
                    if key == "inbox"
                    else "The next to-do begins a new list"
                )
                gone[path] = (
                    f"There is no {path}. {then}. If you moved it, move it back, or {setting}."
                )
            else:
                others.append(key)
        names = ", ".join(self._paths[key] for key in others)
        text = f"Gone from the vault: {names}. If you moved that, move it back."
        if len(others) >= _SEVERAL:
            gone["several"] = text
        elif any(self._is_overdue(key, now) for key in others):
            self._ledger.notices.for_digest(f"gone-{now:%Y-%m}-{names}", text, now)
        faults = self._ledger.faults
        faults.replace("gone", gone | self._returned(), now, needs_owner=True)
        faults.replace("doubtful", doubtful, now, needs_owner=True)
        faults.replace(MISPLACED, self._misplaced(choices), now, needs_owner=True)

    def _is_missed(self, key: str) -> bool:
        trace = self._traces.of(key)
        had_content = bool(trace and (trace.lines or trace.notes))
        return key not in WRITTEN_ANEW and (key in INBOXES or had_content)

    def _is_overdue(self, key: str, now: datetime) -> bool:
        trace = self._traces.of(key)
        return bool(trace and trace.missed and now.timestamp() - trace.missed > SYNC_SECONDS)

    def _misplaced(self, choices: dict[str, list[str]]) -> dict[str, str]:
        """Each is named for as long as it lies there, also once its old place is in use again."""
        folder = self._paths["inbox_folder"]
        inside = {
            f"{folder}/{path[len(folder) + 1 :].partition('/')[0]}"
            for key, paths in choices.items()
            for path in paths
            if key not in INBOXES and is_under(path, folder)
        }
        return {
            path: f"{path} lies in the inbox folder, where the assistant cannot use its own notes."
            " It was not taken for a request. Move it out of that folder."
            for path in inside | self._ledger.faults.names_in(MISPLACED)
            if holds_notes(self._vault, path)
        }

    def _returned(self) -> dict[str, str]:
        """Sync can bring a moved note back to its old path, and the owner may write there."""
        return {
            old: f"Both {old} and {path} exist, and only {path} is used. Move what you need into"
            f" one of them and delete the other, or set paths.{key} in config.toml."
            for key, path in self._paths.items()
            if (old := self._settings[key]) != path
            and key not in WRITTEN_ANEW
            and not is_under(path, old)
            and identity_of(self._vault, old) != identity_of(self._vault, path)
            and holds_notes(self._vault, old)
        }
