"""What a rule or a worker wants done. Effects are plain values; only delivery applies them.

An effect is declared here, below all that stages or stores it. Its handler stands in
`delivery.handlers`, above all that it needs. No list names either.
"""

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, dataclass_transform

_KINDS: dict[str, type["Effect"]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Effect:
    """A subclass with a `kind` is a frozen dataclass. The ledger knows it by that name.

    What all effects pass through asks for these traits, and not for a type. One that sets none
    is a change that the owner gets a receipt for.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: str
    done_in: ClassVar[str] = ""
    """The module of its handler and of its chore, unless that is named like the one it is in."""

    is_owners_alone: ClassVar[bool] = False
    """No routine or watch may do this unasked: it could multiply, approve or silence itself."""
    brings_foreign_text: ClassVar[bool] = False
    """It taints its request, even where a rule read it from the owner's own words."""
    verbatim: ClassVar[tuple[str, ...]] = ()
    """Fields that name something, or are approved as they are. In all others, links are checked."""

    is_result: ClassVar[bool] = False
    """The note that it writes is its request's result."""
    holds_answer: ClassVar[bool] = False
    """That note holds the answer, so no summary repeats it."""
    is_question: ClassVar[bool] = False
    """It ends the run, and its request waits for the owner's answer."""
    is_silence: ClassVar[bool] = False
    """Its request has nothing to say: no answer, no entry in the log, no line in the digest."""

    is_command: ClassVar[bool] = False
    """It only looks something up or steers other requests, so no search finds its own."""
    is_about_memory: ClassVar[bool] = False
    """Its request never comes back to a model as a past one, so that forgetting works."""
    quotes_private_notes: ClassVar[bool] = False
    """Its receipt may quote notes that it does not name, and so no model is shown it."""

    def __init_subclass__(cls) -> None:
        if "kind" not in vars(cls):
            return
        # Either mistake would show only later, as a ledger that cannot be read back.
        if "kind" not in cls.__annotations__ or cls.kind in _KINDS:
            raise TypeError(f'{cls.__name__} needs a line `kind: str = "a_name_of_its_own"`.')
        _KINDS[cls.kind] = dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def module_in(cls, package: str) -> ModuleType:
        """Loads the package's module for this effect."""
        return import_module(f"{package}.{cls.done_in or cls.__module__.rpartition('.')[2]}")


class Chore(Effect):
    """Work that is too slow or too heavy for the daemon, and is no conversation with a model.

    A worker does it, with `do` from its module in `worker.chores`. What a rule
    reads as one chore is that request's work. Any other chore becomes a request of its own.
    """

    secrets: ClassVar[tuple[str, ...]] = ()
    """What its worker gets besides the model and search keys."""


@cache
def effect_kinds() -> dict[str, type[Effect]]:
    """All of them, which loads every module here."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _KINDS


def effect_named(kind: str) -> type[Effect]:
    return _KINDS.get(kind) or effect_kinds()[kind]
