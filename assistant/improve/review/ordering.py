"""Setting a review going."""

from datetime import datetime

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Chore
from assistant.domain.message import Receipt

DAILY_SHARE = 0.1
"""Of the daily budget, for all of a day's reviews together."""


class Review(Chore):
    done_in = "review"

    kind: str = "review"
    since: datetime | None = None
    """Where its evidence begins. None: a week ago."""
    remark: str = ""
    """What the owner says should be better."""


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
