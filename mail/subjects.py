"""Re: and Fwd: in the languages that mail programs write them."""

import re
from dataclasses import dataclass

_PREFIX = re.compile(
    r"""\s*+(?:\[[^\]:]{1,30}\]\s*+)?\[?  # a tag such as [EXTERNAL]
        (?: (?P<reply>re|aw|antw|antwort|sv)
          | fwd?|wg|wtr|wtrlt|weiterleitung|weitergeleitet|tr|rv|enc|doorst )
        \.?(?:\[\d+\]|\(\d+\)|-\d+)?\s?[:：]\s*+""",
    re.IGNORECASE | re.VERBOSE,
)
_SUFFIX = "(fwd)"


@dataclass(frozen=True)
class Subject:
    """The outermost prefix says what the sender did: "Re: Fwd: …" is a reply."""

    topic: str
    is_reply: bool
    is_forward: bool
    prefixes: int


def parse_subject(subject: str) -> Subject:
    first, at, prefixes = _PREFIX.match(subject), 0, 0
    while prefix := _PREFIX.match(subject, at):
        at, prefixes = prefix.end(), prefixes + 1
    topic = subject[at:].strip()
    if subject[:at].count("[") > subject[:at].count("]"):
        topic = topic.removesuffix("]")
    is_reply = bool(first and first["reply"])
    is_forward = not is_reply and bool(first or topic.endswith(_SUFFIX))
    return Subject(topic.removesuffix(_SUFFIX).strip(), is_reply, is_forward, prefixes)


def reply_subject(subject: str) -> str:
    """Exactly one "Re:". A "Fwd:" stays, since some programs thread by the subject."""
    at = 0
    while (prefix := _PREFIX.match(subject, at)) and prefix["reply"]:
        at = prefix.end()
    return f"Re: {subject[at:].strip()}".strip()
