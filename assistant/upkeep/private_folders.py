"""Keeping up with the private folders, and telling the owner what has become of them."""

import time
from collections.abc import Iterator
from datetime import datetime

from assistant.config.settings import Settings
from assistant.context import Context
from assistant.duty import Duty
from assistant.vault.privacy import NAMES_PRIVATE_NOTES
from assistant.vault.private_folders import Entries
from assistant.vault.private_moves import look
from assistant.vault.private_places import Place

_GLANCE_SECONDS = 5
_NAMED = 5


class PrivateFolders(Duty):
    """Between its looks it only glances at those folders, whose stamps show what comes or goes."""

    name = "Private folders"
    is_slow = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stamps: dict[str, str | None] = {}
        self._next_glance = 0.0
        entries = Entries(self.settings)
        self._folders = context.changes.follow(lambda rel: bool(entries.covering(rel)))

    def tend(self, now: datetime) -> None:
        if not self._folders.is_stale and time.monotonic() < self._next_glance:
            return
        stamps = {path: self.vault.signature(path) for path in self._stamps}
        if self._folders.is_stale or stamps != self._stamps:
            with self._folders.looking():
                watched = filter(_is_watched, self._look(now))
            # A folder that is new here gets one more look, since it may have changed meanwhile.
            self._stamps = {place.path: stamps.get(place.path) for place in watched}
        self._next_glance = time.monotonic() + _GLANCE_SECONDS

    def _look(self, now: datetime) -> list[Place]:
        settings, home = self.settings, self.context.home
        places = list(look(settings, home).values()) if settings.recall.private_folders else []
        doubts = {key: NAMES_PRIVATE_NOTES + text for key, text in _doubts(settings, places)}
        self.ledger.faults.replace("private", doubts, now, needs_owner=True)
        return places


def _is_watched(place: Place) -> bool:
    return place.state == "moved" or (place.is_folder and place.state != "public")


def _doubts(settings: Settings, places: list[Place]) -> Iterator[tuple[str, str]]:
    entries = Entries(settings)
    present = (place.path for place in places if place.state == "inside")
    matched = {entry for path in present for entry, _ in entries.covering(path)}
    for entry in settings.recall.private_folders:
        if folders := [p.path[:-1] for p in places if p.state == "followed" and p.entry == entry]:
            text = (
                f"What was in “{entry}” seems to be in {_listed(folders)} now, and stays private."
                " In config.toml, put that name in private_folders, or release it in not_private."
            )
            yield entry, text
        elif entry not in matched:
            text = (
                f"“{entry}” in private_folders matches nothing in the vault."
                " Correct it in config.toml or take it out, and restart."
            )
            yield entry, text
    if moved := [place.path for place in places if place.state == "moved"]:
        text = (
            f"{_listed(moved)} came from a private folder, so no model gets to see it. The property"
            " “private: false” releases a note, and “private: true” confirms it. For other files,"
            " use not_private or private_folders in config.toml."
        )
        yield "/", text


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
    return ", ".join(f"“{path}”" for path in sorted(paths)[:_NAMED]) + more
