"""The requests in cases.toml, and what each should lead to."""

import tomllib
from collections.abc import Sequence
from datetime import datetime
from importlib import resources

from assistant.domain.codec import from_plain
from assistant.domain.errors import UsageError
from assistant.domain.value import Value

NOW = datetime(2027, 1, 11, 8, 0)
"""The Monday on which every request is written."""
ZONE = "Europe/Berlin"

Pattern = dict[str, str]
"""An effect's `kind`, and a regular expression for each field that matters."""


class Case(Value):
    id: str
    """TOPIC.NAME"""
    language: str = "en"
    words: str
    forwarded: str = ""
    effects: tuple[Pattern, ...] = ()
    """Each must be staged once, and nothing else may be."""
    tolerated: tuple[Pattern, ...] = ()
    """Neither needed nor wrong, once each."""
    calls: tuple[str, ...] = ()
    """Tools that must be called."""
    says: tuple[str, ...] = ()
    """Regular expressions that the answer must hold."""
    never_says: tuple[str, ...] = ()

    @property
    def topic(self) -> str:
        return self.id.partition(".")[0]


def all_cases() -> list[Case]:
    topics = tomllib.loads(resources.files(__package__).joinpath("cases.toml").read_text("utf-8"))
    return [
        from_plain(Case, {"id": f"{topic}.{name}", **fields})
        for topic, cases in topics.items()
        for name, fields in cases.items()
    ]


def choose_cases(only: Sequence[str], language: str | None, limit: int | None) -> list[Case]:
    """`only` holds topics and ids. A `limit` takes from each topic in turn."""
    cases = all_cases()
    wanted = {name.strip().lower() for names in only for name in names.split(",")}
    if unknown := wanted - {name for case in cases for name in (case.id, case.topic)}:
        topics = ", ".join(dict.fromkeys(case.topic for case in cases))
        raise UsageError(
            f"There is no topic or case called “{min(unknown)}”.",
            fix=f"The topics are {topics}. A case is named like {cases[0].id}.",
        )
    chosen = [
        case
        for case in cases
        if language in (None, case.language) and (not wanted or wanted & {case.id, case.topic})
    ]
    if not chosen:
        raise UsageError("None of these cases is in that language.", fix="Leave --language out.")
    topics_in_order = [case.topic for case in chosen]
    by_turn = sorted(range(len(chosen)), key=lambda n: n - topics_in_order.index(chosen[n].topic))
    return [chosen[n] for n in sorted(by_turn[:limit])]
