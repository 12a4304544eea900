"""What comes of a review: its changes, and the record of those that it turned down."""

from functools import partial

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.digest import digest
from assistant.domain.effects.review import Edit, Reject, Review, Revise, ShowRejections
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import show_count
from assistant.improve.review.rejections import in_words, rejections
from assistant.improve.review.scope import behaviour_notes, current_text
from assistant.vault.editing import edited
from assistant.vault.inert import inert_line
from assistant.vault.names import wikilink

_REJECTIONS_IN_A_REPLY = 10


class ReviewHandler(Handler[Review]):
    def apply(self, writer: Writer) -> Receipt:
        words = f"Review of your remark in {self.record.id}"
        review = self.queue_chore(self.effect, writer, words, replies=False)
        return Receipt(
            text=f"Your remark goes to a review of my instructions, as {review.id}."
            " Any change will be in the digest."
        )

    def describe(self) -> str:
        return "Review the instructions, skills and routines"

    def is_safe_if_tainted(self) -> bool:
        """The review inherits the taint, and so can only propose."""
        return True


class ReviseHandler(Handler[Revise]):
    def apply(self, writer: Writer) -> Receipt:
        left = [path for path in self.effect.read if not writer.has_written(path)]
        texts = {path: self._as_read(path) for path in left}  # all or nothing
        for path, text in texts.items():
            writer.edit(path, partial(self._revised, path), start=text)
        changes, id = self.effect.changes, self.record.id
        said = "; ".join(
            f"{_done(change.edit)} in {wikilink(change.edit.note)}" for change in changes
        )
        line = f"The review {said}."
        is_known = self.needs_approval() or self.record.tainted or self.record.reply_to is not None
        if not is_known:  # from their approval, or from the reply
            news = f"{line} “undo {id}” takes it back."
            self.ledger.notices.for_digest(writer.key, news, self.now)
        reasons = tuple(f"Why: {change.reason}" for change in changes if change.reason)
        return Receipt(text=line, details=reasons, note=changes[0].edit.note)

    def describe(self) -> str:
        return "; ".join(
            _to_do(change.edit) + (f" ({change.reason.rstrip('.')})" if change.reason else "")
            for change in self.effect.changes
        )

    def needs_approval(self) -> bool:
        review = self.context.settings.review
        return review is not None and review.mode != "automatic"

    def _as_read(self, path: str) -> str:
        """The destination is checked again here, whatever the worker has verified."""
        if path not in behaviour_notes(self.context.settings, self.ledger):
            raise AssistantError(f"{path} is not among the notes that a review may change.")
        return self._unchanged(path, current_text(self.context.settings, path))

    def _unchanged(self, path: str, text: str) -> str:
        if digest(text) != self.effect.read[path]:
            raise AssistantError(
                f"{path} has changed since the review read it, and was left as it is.",
                fix=f"“retry {self.record.id}” reviews the new text.",
            )
        return text

    def _revised(self, path: str, text: str) -> str:
        text = self._unchanged(path, text)
        for edit in (change.edit for change in self.effect.changes if change.edit.note == path):
            text = edited(text, edit.old, edit.new)
        return text


def _quoted(text: str) -> str:
    return f"“{' '.join(text.split()).removeprefix('- ')}”"


def _done(edit: Edit) -> str:
    if edit.old and edit.new:
        return f"replaced {_quoted(edit.old)} with {_quoted(edit.new)}"
    return f"added {_quoted(edit.new)}" if edit.new else f"removed {_quoted(edit.old)}"


def _to_do(edit: Edit) -> str:
    if edit.old and edit.new:
        return f"In {edit.note}, replace {_quoted(edit.old)} with {_quoted(edit.new)}"
    if edit.new:
        return f"Add to {edit.note}: {_quoted(edit.new)}"
    return f"Remove from {edit.note}: {_quoted(edit.old)}"


class RejectHandler(Handler[Reject]):
    """The effect's own row is the record, and its receipt goes into the log."""

    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return in_words(self.effect)

    def is_safe_if_tainted(self) -> bool:
        return True


class ShowRejectionsHandler(Handler[ShowRejections]):
    def apply(self, writer: Writer) -> Receipt:
        zone = self.context.settings.zone
        lines = [
            f"{self.show(each.review.received.astimezone(zone).date())}, {each.review.id}:"
            f" {in_words(each.what)}"
            for each in rejections(self.ledger, self.context.vault)
        ][::-1]
        if not lines:
            return Receipt(text="No change has been rejected")
        # Beside the log, which a model never takes for the owner's own words.
        path = f"{self.paths.log}/Rejected changes.md"
        writer.edit(path, lambda _: "".join(f"- {inert_line(line)}\n" for line in lines))
        text = f"{show_count(len(lines), 'rejected change')}: {wikilink(path)}"
        return Receipt(text=text, details=tuple(lines[:_REJECTIONS_IN_A_REPLY]), note=path)

    def describe(self) -> str:
        return "Show the rejected changes"
