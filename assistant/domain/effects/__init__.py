"""What a rule or a worker wants done. Effects are plain values; only delivery applies them.

The handlers of a module here stand in the module of the same name in `delivery.handlers`.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, dataclass_transform

_KINDS: dict[str, type["Effect"]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Effect:
    """A subclass with a `kind` is a frozen dataclass. The ledger knows it by that name."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: str

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = dataclass(frozen=True, kw_only=True)(cls)


def effect_named(kind: str) -> type[Effect]:
    if kind not in _KINDS:
        for module in pkgutil.iter_modules(__path__):
            import_module(f"{__name__}.{module.name}")
    return _KINDS[kind]
