"""The settings of config.toml. Each field's docstring is its entry in docs/settings.md."""

import re
from dataclasses import field, fields
from datetime import time
from typing import Annotated, Literal, TypeVar, get_args
from zoneinfo import ZoneInfo

import calendars
from assistant.config.calendar import Calendar
from assistant.config.channel import Channel
from assistant.config.consoles import Consoles
from assistant.config.fields import (
    NOT_EMPTY,
    Address,
    AnyPath,
    Check,
    Command,
    Folder,
    Limit,
    LocalPath,
    NonNegativeFloat,
    NonNegativeInt,
    Note,
    Port,
    PositiveFloat,
    PositiveInt,
    Role,
    Section,
    Security,
    TimeOfDay,
    Url,
    machine_zone,
    read_span,
)
from assistant.config.history import History
from assistant.config.newspaper import Newspaper
from assistant.config.review import Review
from assistant.config.voice import Voice

S = TypeVar("S", bound=Section)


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
    routines: Folder = "Assistant/Routines"
    """One note per routine."""
    watches: Folder = "Assistant/Watches"
    """One note per watch."""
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


def _key_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError('give the name of a secret in secrets.env, such as "LOCAL_API_KEY"')
    if any(name in channel.secrets for channel in CHANNELS.values()):
        raise ValueError("that secret is for mail or chat; give the model's key a name of its own")
    return name


class Model(Section):
    provider: Literal["anthropic", "openai", "claude-code"]
    """`openai` is any compatible chat-completions server. `claude-code` runs `claude -p`."""
    name: str
    """The provider's name for the model."""
    base_url: Url | None = None
    """Unset: the provider's own."""
    key: Annotated[str, Check(_key_name)] | None = None
    """The name of the secret that is sent as its key. Unset: a provider's own host gets that
    provider's key, and any other `base_url` gets none."""
    roles: tuple[Role, ...] = get_args(Role)
    """What this model is used for. `claude-code` does no research."""
    price: Price | None = None
    """For a model whose price is not known."""
    max_tokens: PositiveInt = 8192
    """The longest reply to one call."""
    timeout_seconds: PositiveFloat = 600
    """How long to wait for one reply."""
    command: Command = ("claude",)
    """For `claude-code` only: the program, where it is not on the daemon's PATH."""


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
    owners: Annotated[tuple[Address, ...], NOT_EMPTY]
    """Who may send requests. Notices go to the first."""
    username: str | None = None
    """The login. Unset: the address."""
    imap_host: Annotated[str, NOT_EMPTY]
    """The server that mail is read from."""
    imap_port: Port = 993
    """Its port."""
    imap_security: Security = "tls"
    """The certificate is always verified."""
    smtp_host: Annotated[str, NOT_EMPTY]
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


class Slack(Section):
    owner_id: str
    """Your member id, such as U012345."""
    api_url: Url = "https://slack.com/api"
    """The Web API."""


class Attention(Section):
    digest_at: TimeOfDay = time(7, 30)
    """When the day's digest is made."""
    quiet_hours: Annotated[tuple[TimeOfDay, TimeOfDay] | None, Check(read_span, first=True)] = (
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
    private_folders: tuple[AnyPath, ...] = ()
    """Kept from every model, like any note with the property `private: true`. A name covers every
    folder of that name, and what is moved out of them stays private."""
    not_private: tuple[AnyPath, ...] = ()
    """Releases these folders and files, where they are private only because they were moved."""


def _server_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,32}", name):
        raise ValueError('give one short word, such as "library"')
    return name


class McpServer(Section):
    name: Annotated[str, Check(_server_name)]
    """What its tools are grouped under."""
    about: Annotated[str, Limit(max_length=100)] = ""
    """A few words that tell the model when to look at its tools."""
    command: Command
    """Starts the server, which speaks MCP on standard input and output."""
    safe_tools: tuple[str, ...] = ()
    """Tools that run without your approval."""
    env_file: LocalPath | None = None
    """NAME=value lines for this server's environment, such as its own key."""
    timeout_seconds: PositiveFloat = 60
    """For starting the server and making one call."""


def _distinct(servers: tuple[McpServer, ...]) -> tuple[McpServer, ...]:
    if len({server.name for server in servers}) < len(servers):
        raise ValueError("give each server a name of its own")
    return servers


class Shell(Section):
    enabled: bool = True
    """Lets workers run commands in a sandbox. It needs bubblewrap."""


class Settings(Section):
    vault: LocalPath
    """The vault's folder."""
    timezone: Annotated[
        str,
        Check(lambda name: calendars.zone(name).key),
    ] = field(default_factory=machine_zone)
    """An IANA name. Unset: the machine's."""
    languages: Annotated[tuple[Literal["en", "de"], ...], NOT_EMPTY] = ("en", "de")
    """The languages in which phrases and dates are understood without a model."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read 03/04. Unset: it is asked about."""
    workers: PositiveInt = 4
    """How many requests are worked on at once."""
    worker_minutes: PositiveFloat = 30
    """The time limit of one request."""
    paths: Paths = field(default_factory=Paths)
    inbox: Inbox = field(default_factory=Inbox)
    todo: Todo = field(default_factory=Todo)
    models: tuple[Model, ...] = ()
    budget: Budget = field(default_factory=Budget)
    # Pings take the first channel that works. A channel's section is its own business, unless
    # parts below `channels` read it too: digests go by mail, and watches read Slack.
    telegram: Annotated[Section | None, Channel("telegram", "TELEGRAM_TOKEN")] = None
    mail: Annotated[Mail | None, Channel("mailbox", "MAIL_PASSWORD", "MAIL_PLUS_SECRET")] = None
    slack: Annotated[Slack | None, Channel("slack", "SLACK_TOKEN", "SLACK_USER_TOKEN")] = None
    calendar: Calendar = field(default_factory=Calendar)
    attention: Attention = field(default_factory=Attention)
    sync: Sync | None = None
    web: Web = field(default_factory=Web)
    recall: Recall = field(default_factory=Recall)
    mcp: Annotated[tuple[McpServer, ...], Check(_distinct)] = ()
    shell: Shell | None = None
    history: History = field(default_factory=History)
    review: Review | None = None
    voice: Voice | None = None
    newspaper: Newspaper | None = None
    consoles: Consoles | None = None

    def __post_init__(self) -> None:
        """What we write must never come back as a request."""
        inbox, folder = self.paths.inbox, f"{self.paths.inbox_folder}/"
        for key, path in vars(self.paths).items():
            if not key.startswith("inbox") and (path == inbox or f"{path}/".startswith(folder)):
                raise ValueError(f"paths.{key} lies in the inbox; give it a place of its own")

    def section(self, kind: type[S]) -> S | None:
        """How a channel's check or setup finds a section whose class is not known here."""
        return next((each for each in vars(self).values() if isinstance(each, kind)), None)

    @property
    def main_models(self) -> list[Model]:
        return [model for model in self.models if "main" in model.roles]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


CHANNELS = {
    setting.name: mark
    for setting in fields(Settings)
    for mark in get_args(setting.type)
    if isinstance(mark, Channel)
}
