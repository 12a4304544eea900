"""A tool is a plain function whose first parameter is the run.

Its signature is its schema and its docstring is what the model reads. Both are paid for on every
call, so keep them short.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, StringConstraints, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, from_json

from assistant.base.frozen import frozen
from assistant.base.settings import Settings
from assistant.domain.effect import Effect
from assistant.domain.source import Kind, Quotation
from assistant.worker.run import Run

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

QUIET_TOOLS = "quiet"
"""The group of tools for a run that no one is waiting for."""

_UNSAID = ("title", "default", "minLength", "additionalProperties")


class Refusal(Exception):
    """The call was well formed but cannot be done. The model reads the reason."""


@frozen
class Catalogue:
    """Tools that are known only at run time, and are called through one tool of ours."""

    about: str
    listing: Callable[[Run], Awaitable[str]]
    """What the model is told when it loads them."""


@frozen
class Proof:
    """What a proofreader adds to an outcome. `Outcome` describes the last three fields."""

    text: str = ""
    """The answer as its report has it, if it needs one."""
    footnotes: str = ""
    """They end the report. Code wrote them, so their links are not disarmed."""
    quotations: tuple[Quotation, ...] = ()
    unfound: tuple[str, ...] = ()
    remark: str = ""


@dataclass
class Conclusion:
    """The draft of a run's outcome, which each tool's `conclude` may change."""

    text: str
    """The answer. What is added here counts as a result of the run."""
    effects: list[Effect]
    caveat: str
    """Why the answer may be incomplete. Only the first reason is given."""
    is_cut_short: bool
    final: list[Effect] = field(default_factory=list)
    """The effects whose text is settled, and is not disarmed again."""
    appendix: list[str] = field(default_factory=list)
    """Sections that follow the answer."""
    footer: list[str] = field(default_factory=list)
    """The last sections. Code wrote them, so their links are not disarmed."""
    findings: str = ""
    """Raw work, which is shown after an early end unless the answer got further."""
    has_findings: bool = False
    """Whether that work alone is worth delivering."""
    shortfall: str = ""
    """What was tried in vain. It fails a run that has neither words nor changes."""
    remarks: list[str] = field(default_factory=list)
    """Sentences that follow the caveat."""
    proof: Proof = field(default_factory=Proof)


@frozen
class Objection:
    text: str = ""
    """What the model is told. Without it, the answer stands."""
    effects: Sequence[Effect] = ()
    """Those that the model may replace by calling their tool again."""


class Proofreader(ABC):
    """Reads a model's `words` before the owner does. A tools module lists it in `PROOFREADERS`."""

    @abstractmethod
    def objection(self, run: Run, words: str) -> Objection:
        """Is asked once, when the answer is complete. An objection earns the model one turn."""

    @abstractmethod
    def annotate(self, run: Run, words: str, draft: Conclusion) -> None:
        """Follows the tools' `conclude`, and like that changes nothing but the draft."""


@frozen
class Tool:
    function: Callable[..., str | Awaitable[str]]
    group: str | None = None
    """What must be loaded before the tool is offered. With None, it always is."""
    cues: str = ""
    """Words and phrases, with commas between them, that have it offered in the first call though
    its group is not loaded. A star at either end stands for more letters, as in "*termin*"."""
    is_on: Callable[[Settings], bool] = lambda _: True
    """A tool that is off is neither named nor run."""
    has_stand_in: bool = False
    """`eval` answers its privileged calls itself, so it may run there without being harmless."""
    is_harmless: bool = False
    """It only reads and stages effects. No other tool runs in a review's replay or in `eval`."""
    is_change: bool = False
    """It is called to change something, so the owner hears of a call that was refused for good."""
    calls_models: bool = False
    """Whether it spends from the request's budget."""
    result_is_composed: bool = False
    """Whether a model can word its result. The addresses in it then never become links."""
    source: Kind | None = "tool"
    """As what its result is kept among the run's sources. None if it keeps its own. That of a
    change, or of a tool that calls models, is never kept."""
    is_logged_whole: bool = False
    """Whether `show` has all of its arguments and its result, and not just a line."""
    warm_up: Callable[[Run], None] | None = None
    """Starts what is slow to start, if the tool is offered in the first call. It must not wait."""
    news: Callable[[Run], str] | None = None
    """Is asked after each call of any tool. What it says follows that call's result."""
    catalogues: Callable[[Settings], dict[str, Catalogue]] | None = None
    """Gives the catalogues, by name, that are offered in place of the tool's own group."""
    addendum: str = ""
    """Follows the docstring, for what depends on the settings."""
    conclude: Callable[[Run, Conclusion], None] | None = None
    """Its step at the end of every run, in the order of the tools. It may be taken more than
    once, so it changes nothing but the draft."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join(f"{self.function.__doc__ or ''} {self.addendum}".split())

    @cached_property
    def schema(self) -> dict[str, Any]:
        return _lean(self._arguments.model_json_schema(schema_generator=_WithoutNull))

    def parse(self, arguments: object) -> dict[str, Any]:
        """Validates a dict or its JSON. Raises ValueError."""
        arguments = from_json(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        # Models often send null or "" for what they mean to omit.
        if isinstance(arguments, dict):
            arguments = {k: v for k, v in arguments.items() if v is not None and v != ""}
        return dict(self._arguments.model_validate(arguments))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)


def read_moment(text: str, zone_at: Callable[[datetime], ZoneInfo]) -> date | datetime:
    """Reads an argument that names a day, or a wall time in the zone that holds then."""
    text = text.strip()
    try:
        if len(text) <= len("2027-01-14"):
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
        return (moment.astimezone(zone_at(moment)) if moment.tzinfo else moment).replace(
            tzinfo=None
        )
    except (ValueError, OverflowError):
        raise Refusal(f"{text!r} is not a date like 2027-01-14 or 2027-01-14T16:30.") from None


class _WithoutNull(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    lean = {key: value for key, value in schema.items() if key not in _UNSAID}
    if "properties" in lean:
        lean["properties"] = {name: _lean(inner) for name, inner in lean["properties"].items()}
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    return lean
