"""What a rule or a worker wants done. Effects are plain values; only delivery applies them."""

import threading
from datetime import date
from typing import Any, ClassVar, NamedTuple, NoReturn, dataclass_transform

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.values import from_plain

KINDS: dict[str, type["Effect"]] = {}
"""Those of the features that are loaded, by their stored name."""
ALL_LOADED = threading.Event()
"""Until then, a kind that is unknown need not be a removed one."""


class Gist(NamedTuple):
    """All that an effect does, in two parts, so that a change to many notes is said only once."""

    change: str
    """Plain text that can follow "In 200 notes, "."""
    note: str


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Effect:
    """A subclass with a `kind` is a frozen dataclass. The ledger knows it by that name.
    With a second base, `Effect` comes first.

    What all effects pass through asks for these traits, and not for a type. One that sets none
    is a change that the owner gets a receipt for.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: str

    is_owners_alone: ClassVar[bool] = False
    """No routine or watch may do this unasked: it could multiply, approve or silence itself."""
    brings_foreign_text: ClassVar[bool] = False
    """It taints its request, even where a rule read it from the owner's own words."""
    verbatim: ClassVar[tuple[str, ...]] = ()
    """Fields that name something, or are approved as they are. In all others, links are checked."""

    only_adds: ClassVar[bool] = False
    """Its handler is quick, and only adds lines or notes. Many such are delivered as one batch."""
    in_bulk: ClassVar[str] = ""
    """Begins the one receipt for many notes, as in "{} notes edited". Empty: each has its own."""

    is_result: ClassVar[bool] = False
    """The note that it writes is its request's result."""
    holds_answer: ClassVar[bool] = False
    """That note holds the answer, so no summary repeats it."""
    is_question: ClassVar[bool] = False
    """It ends the run, and its request waits for the owner's answer."""
    is_wait: ClassVar[bool] = False
    """Its request is answered and then awaits "wake", until its feature begins the next round.
    That round shares this one's cap."""
    is_quiet: ClassVar[bool] = False
    """Unless something went wrong or is proposed, the answer is not sent: a notice tells of it."""
    is_silence: ClassVar[bool] = False
    """Its request has nothing to say: no answer, no entry in the log, no line in the digest."""

    is_command: ClassVar[bool] = False
    """It only looks something up or steers other requests, so no search finds its own."""
    only_marks: ClassVar[bool] = False
    """It marks something that the owner names, so its failure loses none of their words."""
    is_minor: ClassVar[bool] = False
    """Today.md does not list a request as finished that did no more than this."""
    is_about_memory: ClassVar[bool] = False
    """Its request never comes back to a model as a past one, so that forgetting works."""
    quotes_private_notes: ClassVar[bool] = False
    """Its receipt may quote notes that it does not name, and so no model is shown it."""

    @property
    def gist(self) -> Gist | None:
        return None

    @property
    def stated(self) -> tuple[str | date | None, ...]:
        """The texts and moments in it that should agree with the sources, its title first."""
        return ()

    @property
    def picked(self) -> tuple[date, ...]:
        """The moments in it that are a model's to choose, such as when an event ends."""
        return ()

    @property
    def identity(self) -> str:
        """What tells a corrected version of it from another of its kind."""
        return str(self.stated[0] or self.kind) if self.stated else ""

    @staticmethod
    def from_stored(plain: dict[str, Any]) -> "Effect":
        if known := KINDS.get(plain["kind"]):
            return from_plain(known, plain)
        if not ALL_LOADED.is_set():
            raise RuntimeError("Call `features()` before reading effects.")
        return Removed(stored_kind=plain["kind"])

    def __init_subclass__(cls) -> None:
        if "kind" not in vars(cls):
            return
        # Such a mistake would show only later, as a ledger that cannot be read back.
        if cls.kind in KINDS or "kind" not in cls.__annotations__:
            raise TypeError(f'{cls.__name__} needs a line `kind: str = "a_name_of_its_own"`.')
        KINDS[cls.kind] = frozen(cls, kw_only=True)


class BackgroundJob(Effect):
    """Work that is too slow or too heavy for the daemon, and is no conversation with a model.

    A worker does it as a step of the request that ordered it, so it needs no handler of its own.
    """

    done_in: ClassVar[str]
    """The module whose `do` a worker calls."""
    secrets: ClassVar[tuple[str, ...]] = ()
    """What its worker gets besides the model and search keys."""
    needs_approval: ClassVar[bool] = False
    """Even a clean run may only propose it."""
    is_safe_if_tainted: ClassVar[bool] = False
    """A run that read foreign text may order it unasked."""
    is_preparation: ClassVar[bool] = False
    """It only supplies the words of its request, so triage decides on it anew at every try."""
    announcement: ClassVar[str] = ""
    """What the owner is told while it is still to come."""
    daily_share: ClassVar[float] = 1.0
    """The part of the daily budget that all jobs of its kind may spend together."""
    share_in_words: ClassVar[str] = ""
    """Begins the sentence that says so, as in "Reviews get a tenth"."""

    @property
    def follows_answer(self) -> bool:
        """Whether the answer goes out without waiting for it. Its result is then in the vault."""
        return False

    def describe(self) -> str:
        """What the owner is asked to approve, in full and as plain text."""
        return self.kind.replace("_", " ").capitalize()


class Removed(BackgroundJob):
    """How a stored effect reads once its feature is gone. If it is still to be done, it fails."""

    kind: str = "removed"
    stored_kind: str
    done_in = __name__

    def describe(self) -> str:
        return f"The feature that does “{self.stored_kind}” is no longer installed."


async def do(_run: object, job: Removed, _folder: object) -> NoReturn:
    raise AssistantError(job.describe())
