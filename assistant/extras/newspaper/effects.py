"""Making an edition, delivering it, and then telling Feedbin.

Its request stays open, and its posts unread, until it has arrived.
"""

from itertools import count
from pathlib import Path

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Chore, Effect
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Enclosure, Message, Receipt
from assistant.domain.wording import show_count
from assistant.extras.newspaper.delivered import FEEDBIN, Delivered, Edition
from assistant.extras.newspaper.naming import DRAFT_FILE, MEDIA_TYPE, file_name, title_of
from assistant.vault import swap

BEING_SENT = "The edition is being sent."


class MakeNewspaper(Chore):
    """What is None follows the settings."""

    done_in = "newspaper"
    secrets = ("FEEDBIN_PASSWORD",)

    kind: str = "make_newspaper"
    without: tuple[str, ...] = ()
    """Feeds to leave out, besides those that the settings exclude."""
    reports: bool | None = None
    images: bool | None = None
    by_mail: bool = False
    """Even if the settings name a folder."""


class MakeNewspaperHandler(Handler[MakeNewspaper]):
    def apply(self, writer: Writer) -> Receipt:
        edition = self.queue_chore(self.effect, writer, "Make the newspaper")
        return Receipt(text=f"The newspaper follows as {edition.id}")

    def describe(self) -> str:
        without = f" without {', '.join(self.effect.without)}" if self.effect.without else ""
        return f"Make the newspaper{without}, and count its posts as read"


class MarkReadOnFeedbin(Chore):
    """For every post that was delivered, and that Feedbin has not yet been told of."""

    done_in = "newspaper"
    secrets = ("FEEDBIN_PASSWORD",)

    kind: str = "mark_read_on_feedbin"


class DeliverEdition(Effect, Edition):
    """The EPUB lies in the request's run folder. No tool stages this."""

    kind: str = "deliver_edition"
    by_mail: bool


class DeliverEditionHandler(Handler[DeliverEdition]):
    def apply(self, writer: Writer) -> Receipt:
        delivered = Delivered(self.ledger)
        if not (where := delivered.whereabouts(writer.key)):
            where = self._mail(writer) if self.effect.by_mail else self._put_in_folder()
            delivered.add(self.effect, writer.key, where)
        if FEEDBIN in self.effect.posts:
            words = "Mark the posts as read on Feedbin"
            self.queue_chore(MarkReadOnFeedbin(), writer, words, replies=False)
        self._draft.unlink(missing_ok=True)  # or every backup would carry it
        return Receipt(text=f"{self.describe()}, {where}")

    def describe(self) -> str:
        return f"{self._title}: {show_count(sum(self.effect.contents.values()), 'post')}"

    def is_safe_if_tainted(self) -> bool:
        return True

    @property
    def _title(self) -> str:
        return title_of(self.effect.day, self.effect.number)

    @property
    def _draft(self) -> Path:
        return self.context.home.run_folder(self.record.id, self.record.round) / DRAFT_FILE

    def _mail(self, writer: Writer) -> str:
        if not self.context.settings.mail:
            raise Unavailable("Mail is no longer set up.", fix="Run `assistant setup`.")
        message = self._message(writer)
        self.ledger.messages.add(message, self.now)
        state, reason = self.ledger.messages.progress(message.key)
        if state == "pending":
            raise Unavailable(f"The edition waits for mail. {reason}" if reason else BEING_SENT)
        if state != "sent":
            raise self._failure(f"The edition could not be sent. {reason}")
        return "sent by mail"

    def _message(self, writer: Writer) -> Message:
        """Unless the answer goes to a chat, this takes its key, and so is the only mail."""
        record, edition = self.record, self.effect
        is_answer = record.channel == "mail" or record.reply_to is None
        feeds = tuple(f"{name}: {number}" for name, number in edition.contents.items())
        name = file_name(edition.day, edition.number)
        return Message(
            key=record.answer_key if is_answer else f"edition-{writer.key}",
            channel="mail",
            reply_to=record.reply_to if is_answer else None,
            request=record.id,
            subject=self._title,
            text="",
            receipts=(
                Receipt(text=self.describe(), details=(*feeds, *filter(None, [record.reason]))),
            ),
            enclosures=(Enclosure(name=name, media_type=MEDIA_TYPE, file=self._draft),),
        )

    def _put_in_folder(self) -> str:
        paper = self.context.settings.newspaper
        folder = (paper and paper.folder) or self.context.home.editions
        if not self._draft.exists():
            raise self._failure("The edition is gone from its run folder.")
        try:
            # Never its parents: a missing one may be a reader that is not plugged in.
            folder.mkdir(exist_ok=True)
            return f"saved as {self._save(self._draft.read_bytes(), folder)}"
        except OSError as error:
            cause = f"The edition waits for {folder}: {error.strerror}."
            raise Unavailable(cause, fix="Mount it, or correct newspaper.folder.") from None

    def _save(self, book: bytes, folder: Path) -> Path:
        """Under the first name that is free, or that holds this very book from an earlier try."""
        files = (folder / file_name(self.effect.day, n) for n in count(self.effect.number))
        return next(
            file
            for file in files
            if (file.is_file() and file.read_bytes() == book) or swap.create(file, book)
        )

    def _failure(self, cause: str) -> AssistantError:
        fix = f"Its posts stay unread, and “retry {self.record.id}” makes it again."
        return AssistantError(cause, fix=fix)
