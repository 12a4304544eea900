"""What a rule or a worker wants done. Effects are plain values; only delivery applies them.

The handlers of a module here stand in the module of the same name in `delivery.handlers`.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, dataclass_transform

_KINDS: dict[str, type["Effect"]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Effect:
    """A subclass with a `kind` is a frozen dataclass. The ledger knows it by that name."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: str
    is_owners_alone: ClassVar[bool] = False
    """No routine or watch may do this unasked: it could multiply, approve or silence itself."""
    brings_foreign_text: ClassVar[bool] = False
    """It taints its request, even where a rule read it from the owner's own words."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def module_in(cls, package: str) -> ModuleType:
        """Loads the package's module that has the same name as the one defining this effect."""
        return import_module(f"{package}.{cls.__module__.rpartition('.')[2]}")


class Chore(Effect):
    """Work that is too slow or too heavy for the daemon, and is no conversation with a model.

    A worker does it, with `do` from the module of the same name in `worker.chores`. What a rule
    reads as one chore is that request's work. Any other chore becomes a request of its own.
    """

    secrets: ClassVar[tuple[str, ...]] = ()
    """What its worker gets besides the model and search keys."""


def effect_kinds() -> dict[str, type[Effect]]:
    """All of them, which loads every module here."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _KINDS


def effect_named(kind: str) -> type[Effect]:
    return _KINDS.get(kind) or effect_kinds()[kind]
