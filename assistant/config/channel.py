"""How a line of `Settings` names a channel, like an entry point, without importing it."""

from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from assistant.config.fields import Section


class Channel:
    """Its module in `assistant.channels` offers `SECTION`, the class of its settings, and
    `duties(context, section, *, once)`, which yields what receives and what sends.

    The module is loaded only if config.toml has its section. The secrets are named here instead,
    because they are kept out of all that we write even while the channel is off.
    """

    def __init__(self, module: str, *secrets: str) -> None:
        self._module, self.secrets = module, secrets

    @property
    def module(self) -> ModuleType:
        return import_module(f"assistant.channels.{self._module}")

    @property
    def section(self) -> type[Section]:
        section: type[Section] = self.module.SECTION
        return section

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core.core_schema import nullable_schema, with_info_plain_validator_function

        return nullable_schema(with_info_plain_validator_function(self._validate))

    def _validate(self, table: object, info: Any) -> Any:
        return self._validator.validate_python(table, context=info.context)

    @cached_property
    def _validator(self) -> Any:
        from pydantic import TypeAdapter

        return TypeAdapter(self.section)
