"""What Claude Code prints, and the failures in it that its exit status does not show."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, TypeAdapter

from assistant.config.providers import key_advice
from assistant.config.settings import Model
from assistant.domain.wording import shorten
from assistant.worker.claude.invocation import uses_login
from assistant.worker.claude.toolserver import NAME
from assistant.worker.trouble import Trouble

_QUOTED_CHARACTERS = 200
_LOGIN_WORDS = ("/login", "not logged in", "authenticat", "credit balance")
UPDATE = "Try `claude update`."


class Started(BaseModel):
    type: Literal["system"]
    subtype: Literal["init"]
    mcp_servers: list[dict[str, Any]] = []

    def trouble(self) -> Trouble | None:
        """Without our tools it would answer all the same, and nothing would get done."""
        if any((s.get("name"), s.get("status")) == (NAME, "connected") for s in self.mcp_servers):
            return None
        return Trouble("key", f"Claude Code could not connect to the assistant's tools. {UPDATE}")


class _Message(BaseModel):
    content: list[dict[str, Any]]


class Spoke(BaseModel):
    type: Literal["assistant"]
    message: _Message

    @property
    def texts(self) -> list[str]:
        return [str(b.get("text", "")) for b in self.message.content if b.get("type") == "text"]


class Usage(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0

    @property
    def all_input(self) -> int:
        return self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens


class Report(BaseModel):
    type: Literal["result"]
    subtype: str
    is_error: bool
    total_cost_usd: NonNegativeFloat
    usage: Usage = Usage()
    result: str = ""
    errors: list[str] = []
    stop_reason: str | None = None
    api_error_status: int | None = None
    permission_denials: list[dict[str, Any]] = []

    @property
    def is_out_of_money(self) -> bool:
        return self.subtype == "error_max_budget_usd"

    def trouble(self, model: Model) -> Trouble | None:
        if denied := {str(denial.get("tool_name")) for denial in self.permission_denials}:
            names = ", ".join(sorted(denied))
            return Trouble("rejected", f"Claude Code denied {names}. Check its managed settings.")
        if self.subtype == "error_max_turns":
            return Trouble("rejected", "Claude Code took too many steps. Ask for a smaller part.")
        if self.subtype == "success" and not self.is_error:
            return None
        return self._failure(model, self.result or " ".join(self.errors) or self.subtype)

    def _failure(self, model: Model, words: str) -> Trouble:
        status, said = self.api_error_status, quoted(words)
        if status in (401, 403) or any(word in words.lower() for word in _LOGIN_WORDS):
            if not uses_login(model):
                return Trouble("key", f"Claude Code was refused {said}. {key_advice(model)}")
            fix = "Run `claude auth login` as the user that the assistant runs as."
            return Trouble("key", f"Claude Code's login does not work {said}. {fix}")
        if status == 404:
            fix = "Check name under [[models]] in config.toml."
            return Trouble("key", f"Claude Code does not know the model {said}. {fix}")
        is_passing = status >= 500 or status in (408, 409, 429) if status else _is_offline(words)
        if is_passing:
            return Trouble("model", f"Claude Code's model is not available {said}.")
        return Trouble("rejected", f"Claude Code failed {said}.")


Event = Started | Spoke | Report
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


def read_event(line: bytes) -> Event | None:
    """None for the many kinds that do not concern us, and for anything else."""
    try:
        return _EVENT.validate_json(line)
    except ValueError:
        return None


def quoted(words: str) -> str:
    return f"({shorten(words, _QUOTED_CHARACTERS).rstrip('.')})"


def _is_offline(words: str) -> bool:
    return any(word in words.lower() for word in ("connect", "timed out", "overloaded", "limit"))
