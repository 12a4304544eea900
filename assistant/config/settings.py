"""The settings of config.toml. Each field's docstring is its entry in docs/settings.md."""

from datetime import time
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

import calendars
from assistant.domain.value import Value


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


def _inside_vault(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or any(part.startswith(".") for part in parts):
        raise ValueError('give a path inside the vault, such as "Notes/Inbox.md"')
    return "/".join(parts)


def _note(path: str) -> str:
    return path if path.endswith(".md") else f"{path}.md"


def _address(address: str) -> str:
    local, _, domain = address.strip().partition("@")
    if not local or not domain or any(mark in local + domain for mark in " <>,@"):
        raise ValueError('give one bare address, such as "me@example.org"')
    return address.strip()


def _url(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("give an address that starts with https:// or http://")
    return url.rstrip("/")


def _time_of_day(value: Any) -> Any:
    return value.strip().zfill(5) if isinstance(value, str) else value


def _span(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    ends = value.replace("–", "-").split("-")
    if value and len(ends) != 2:
        raise ValueError('give two times, such as "22:00-07:00", or "" for none')
    return ends if value else None


def _machine_zone() -> str:
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"


LocalPath = Annotated[Path, AfterValidator(_beside_settings)]
Folder = Annotated[str, AfterValidator(_inside_vault)]
Note = Annotated[Folder, AfterValidator(_note)]
Address = Annotated[str, AfterValidator(_address)]
Url = Annotated[str, AfterValidator(_url)]
Port = Annotated[int, Field(ge=1, le=65535)]
Command = Annotated[tuple[str, ...], Field(min_length=1)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Security = Literal["tls", "starttls"]
Role = Literal["main", "research"]


class Section(Value):
    model_config = ConfigDict(allow_inf_nan=False)


class Paths(Section):
    inbox: Note = "Inbox.md"
    """One request per line."""
    inbox_folder: Folder = "Inbox"
    """One request per note."""
    todo: Note = "To-do.md"
    """The to-do list."""
    goals: Note = "Goals.md"
    """What to-dos are ranked against."""
    status: Note = "Assistant/Status.md"
    """Receipts and health."""
    today: Note = "Assistant/Today.md"
    """The digest."""
    archive: Note = "Assistant/Archive.md"
    """Where finished to-dos go when you ask for that."""
    memory: Note = "Assistant/Memory.md"
    """What the assistant remembers."""
    instructions: Note = "Assistant/Instructions.md"
    """Your standing instructions."""
    skills: Folder = "Assistant/Skills"
    """One folder per skill, each with a SKILL.md."""
    reports: Folder = "Assistant/Reports"
    """One note per long result."""
    calendars: Folder = "Assistant/Calendars"
    """One folder and one feed per calendar."""
    log: Folder = "Assistant/Log"
    """Every request, by month."""


class Inbox(Section):
    settle_seconds: NonNegativeFloat = 20
    """How long a note must be quiet before its lines are taken."""
    sweep_after_minutes: NonNegativeFloat = 60
    """Quiet time before finished lines leave the inbox. 0: never."""


class Todo(Section):
    format: Literal["emoji", "dataview"] | None = None
    """How dates are written on tasks. Unset: as the list already has them, or else emoji."""


class Price(Section):
    input: NonNegativeFloat
    """Dollars per million input tokens."""
    output: NonNegativeFloat
    """Dollars per million output tokens."""


class Model(Section):
    provider: Literal["anthropic", "openai", "claude-code"]
    """`openai` is any compatible chat-completions server. `claude-code` runs `claude -p`."""
    name: str
    """The provider's name for the model."""
    base_url: Url | None = None
    """Unset: the provider's own."""
    roles: tuple[Role, ...] = get_args(Role)
    """What this model is used for."""
    price: Price | None = None
    """For a model whose price is not known."""
    max_tokens: PositiveInt = 8192
    """The longest reply to one call."""
    timeout_seconds: PositiveFloat = 600
    """How long to wait for one reply."""


class Budget(Section):
    per_request: NonNegativeFloat = 1.0
    """Dollars."""
    per_day: NonNegativeFloat = 5.0
    """Dollars, from midnight in your zone."""
    per_month: NonNegativeFloat = 50.0
    """Dollars per calendar month."""
    tokens_per_request: NonNegativeInt = 300_000
    """Input and output, for models without a price."""
    tokens_per_day: NonNegativeInt = 1_500_000
    """Input and output, for models without a price."""


class Mail(Section):
    address: Address
    """The assistant's own address."""
    owners: Annotated[tuple[Address, ...], Field(min_length=1)]
    """Who may send requests. Notices go to the first."""
    username: str | None = None
    """The login. Unset: the address."""
    imap_host: str
    """The server that mail is read from."""
    imap_port: Port = 993
    """Its port."""
    imap_security: Security = "tls"
    """The certificate is always verified."""
    smtp_host: str
    """The server that mail is sent through."""
    smtp_port: Port = 587
    """Its port."""
    smtp_security: Security = "starttls"
    """The certificate is always verified."""
    authserv_id: str | None = None
    """Whose Authentication-Results to believe. Unset: nobody's."""
    ca_file: LocalPath | None = None
    """For a private certificate."""
    token_command: Command | None = None
    """Prints an OAuth token, which is used instead of `MAIL_PASSWORD`."""
    done_folder: str | None = None
    """Where taken mail is moved. Unset: it is only marked as read."""


class Telegram(Section):
    owner_id: int
    """Your numeric Telegram id."""
    accept_requests: bool = False
    """Whether your messages to the bot are requests."""
    api_url: Url = "https://api.telegram.org"
    """The Bot API."""


class Attention(Section):
    digest_at: TimeOfDay = time(7, 30)
    """When the day's digest is made."""
    quiet_hours: Annotated[tuple[TimeOfDay, TimeOfDay] | None, BeforeValidator(_span)] = (
        time(22),
        time(7),
    )
    """Only your own reminders ring then. `""`: none."""
    pings_per_day: NonNegativeInt = 3
    """Your own reminders do not count."""


class Sync(Section):
    command: Command
    """The sync client, which runs in the vault's folder for as long as the daemon does."""
    hang_seconds: PositiveFloat = 300
    """A client that makes no progress for this long is restarted."""


class Web(Section):
    search_url: Url | None = None
    """A SearXNG server. Unset: Brave if `BRAVE_API_KEY` is set, or else the keyless default."""
    allow_hosts: tuple[str, ...] = ()
    """Private hosts that may be fetched."""


class Recall(Section):
    private_folders: tuple[Folder, ...] = ()
    """Kept from every model, like any note with the property `private: true`."""


class McpServer(Section):
    name: str
    """What its tools are grouped under."""
    command: Command
    """Starts the server, which speaks MCP on standard input and output."""
    safe_tools: tuple[str, ...] = ()
    """Tools that run without your approval."""


class Shell(Section):
    enabled: bool = True
    """Lets workers run commands in a sandbox. It needs bubblewrap."""


class Settings(Section):
    vault: LocalPath
    """The vault's folder."""
    timezone: Annotated[
        str,
        AfterValidator(lambda name: calendars.zone(name).key),
        Field(default_factory=_machine_zone),
    ]
    """An IANA name. Unset: the machine's."""
    languages: Annotated[tuple[Literal["en", "de"], ...], Field(min_length=1)] = ("en", "de")
    """The languages in which phrases and dates are understood without a model."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read 03/04. Unset: it is asked about."""
    workers: PositiveInt = 4
    """How many requests are worked on at once."""
    worker_minutes: PositiveFloat = 30
    """The time limit of one request."""
    paths: Annotated[Paths, Field(default_factory=Paths)]
    inbox: Annotated[Inbox, Field(default_factory=Inbox)]
    todo: Annotated[Todo, Field(default_factory=Todo)]
    models: tuple[Model, ...] = ()
    budget: Annotated[Budget, Field(default_factory=Budget)]
    mail: Mail | None = None
    telegram: Telegram | None = None
    attention: Annotated[Attention, Field(default_factory=Attention)]
    sync: Sync | None = None
    web: Annotated[Web, Field(default_factory=Web)]
    recall: Annotated[Recall, Field(default_factory=Recall)]
    mcp: tuple[McpServer, ...] = ()
    shell: Shell | None = None

    @model_validator(mode="after")
    def _keep_notes_apart(self) -> Self:
        """What we write must never come back as a request."""
        inbox, folder = self.paths.inbox, f"{self.paths.inbox_folder}/"
        for key, path in self.paths:
            if not key.startswith("inbox") and (path == inbox or f"{path}/".startswith(folder)):
                raise ValueError(f"paths.{key} lies in the inbox; give it a place of its own")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
