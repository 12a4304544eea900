"""Showing every change that was turned down."""

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.wording import show_count
from assistant.improve.review.rejecting import in_words
from assistant.improve.review.rejections import rejections
from assistant.vault.inert import inert_line
from assistant.vault.names import wikilink

_REJECTIONS_IN_A_REPLY = 10


class ShowRejections(Effect):
    is_command = True

    kind: str = "show_rejections"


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
