"""Asking for a review of how the assistant works, and for what reviews have rejected."""

from assistant.capture.rule import Phrase, just
from assistant.dates.values import Locale
from assistant.improve.review.listing import ShowRejections
from assistant.improve.review.ordering import Review

_REMARK = r"(?: ?[.!:,](.*))?"
_REJECTIONS = just(ShowRejections())


def _review(words: str, details: tuple[str, ...], _locale: Locale) -> Review:
    return Review(remark="\n".join([words, *details]).strip(" \n.!"))


PHRASES: tuple[Phrase, ...] = (
    ("en", rf"(?:(?:review|improve) yourself|self[- ]review){_REMARK}", _review),
    ("de", rf"(?:überprüfe?|ueberpruefe?|verbessere?) dich(?: selbst)?{_REMARK}", _review),
    (
        "en",
        r"(?:(?:show|list) (?:me )?(?:the )?)?(?:rejected changes|rejections)[.!?]*",
        _REJECTIONS,
    ),
    ("de", r"(?:zeige? (?:mir )?(?:die )?)?abgelehnten? (?:ä|ae)nderungen[.!?]*", _REJECTIONS),
)
