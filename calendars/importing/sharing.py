"""Telling apart the events to which a file gives one and the same UID."""

from collections import Counter
from hashlib import blake2b

from calendars.event import SHARED
from calendars.importing.components import Component
from calendars.importing.entry import content_of, sequence_of, version_of


def by_event(uid: str, entries: list[Component]) -> dict[str, list[Component]]:
    """Each event's entries, under a uid of its own. They come and go with the oldest first.

    Entries are versions of one event, unless two differ although neither is the newer. Then the
    UID says nothing, and only the same title makes a version.
    """
    mains = [entry for entry in entries if "RECURRENCE-ID" not in entry.lines]
    if len(mains) < 2 or not _has_equals(mains):
        return {uid: entries}
    groups = {_own_uid(uid, main): [main] for main in _latest(mains)}
    if len(groups) == 1:
        return {uid: entries}
    series = [group for group in groups.values() if {"RRULE", "RDATE"} & group[0].lines.keys()]
    by_title = {group[0].text("SUMMARY"): group for group in series}
    for entry in entries:
        if "RECURRENCE-ID" in entry.lines:
            other = series[0] if series else groups.setdefault(uid, [])
            by_title.get(entry.text("SUMMARY"), other).append(entry)
    return groups


def _has_equals(mains: list[Component]) -> bool:
    distinct = {(version_of(main), content_of(main)) for main in mains}
    return len({version for version, _ in distinct}) < len(distinct)


def _latest(mains: list[Component]) -> list[Component]:
    newest = {_title_and_start(main): version_of(main) for main in mains}
    mains = [main for main in mains if version_of(main) == newest[_title_and_start(main)]]
    highest = {main.text("SUMMARY"): sequence_of(main) for main in mains}
    kinds = Counter((main.text("SUMMARY"), sequence_of(main)) for main in mains)
    # Where a title has several dates, nothing says which of them a higher SEQUENCE has moved.
    several = {title for (title, _), count in kinds.items() if count > 1}
    return [
        main
        for main in mains
        if (title := main.text("SUMMARY")) in several or sequence_of(main) == highest[title]
    ]


def _title_and_start(main: Component) -> tuple[str, str]:
    return main.text("SUMMARY"), main.text("DTSTART")


def _own_uid(uid: str, main: Component) -> str:
    return f"{uid}{SHARED}{blake2b(content_of(main).encode(), digest_size=8).hexdigest()}"
