"""Yes, no and "undo that": the words that decide on something without naming it."""

import re
from typing import Literal

from assistant.phrases.outline import lines_of, outline
from assistant.phrases.rules import ASKED, END

Verdict = Literal["approve", "reject", "undo"]

UNDO_IN_GERMAN = "r(?:ü|ue)ckg(?:ä|ae)ngig(?: machen)?"

_LONGEST = 80
_GAP = r"[ ,.!…–—-]+(?:and |und )?"
_TRIMMINGS = ' *_"“”„…🙂😊🙏'
_POLITE = "please|pls|thanks|thank you|thx|bitte|danke|hi|hello|hallo"
_OKAY = "ok|okay|alright|all right"
_YES = (
    "yes|yeah|yep|yup|sure|of course|(?:go ahead|proceed)(?: with (?:it|that))?|go for it"
    "|(?:let['’]?s )?do (?:it|that|so)|please do|(?:that )?(?:sounds|looks) (?:good|fine)"
    "|(?:that|it)(?:['’]?s| is) (?:fine|ok|okay)|fine (?:by|with) me"
    "|(?:approved?|confirm(?:ed)?)(?: it| that| this)?|agreed|👍[🏻-🏿]?"
    "|ja|jawohl|gerne?|(?:na )?klar|mache? (?:bitte )?(?:das|es|mal)(?: so)?|mach['’]?s"
    "|(?:das )?passt(?: so)?|klingt gut"
    "|tue? (?:das|es)|leg los|nur zu|einverstanden|in ordnung|genehmig(?:en?|t)"
    "|freigeben|bestätig(?:en?|t)"
)
_NO = (
    "no|nope|nah|(?:don['’]?t|do not)(?: do (?:it|that))?|(?:rather|better) not"
    "|(?:reject(?:ed)?|decline)(?: it| that| this)?|👎[🏻-🏿]?"
    "|leave it|nein|nee|(?:lieber|besser|bitte) nicht|lass (?:es|das|mal)(?: sein| bleiben)?"
    "|mache? (?:das|es) (?:bitte )?nicht|ablehnen|abgelehnt|verwerfen"
)
_UNDO = (
    "(?:undo|revert)(?: that| this| it| (?:the |my )?last(?: one| change| request| thing)?)?"
    "|take (?:that|it) back|nimm (?:das|es) (?:bitte )?(?:wieder )?zur(?:ü|ue)ck"
    f"|(?:mache? )?(?:(?:das|es) )?(?:bitte )?(?:wieder )?{UNDO_IN_GERMAN}"
)


def _run_of(words: str, asides: str) -> str:
    return f"(?:(?:{asides}){_GAP}){{0,2}}(?:{words})(?:{_GAP}(?:{words}|{asides})){{0,3}}{END}"


PATTERNS: dict[Verdict, str] = {
    "approve": _run_of(_YES, f"{_POLITE}|{_OKAY}|fine|good|great|perfect|gut|super|mach|machen"),
    "reject": _run_of(_NO, _POLITE),
    "undo": _run_of(_UNDO, f"{_POLITE}|{_OKAY}|no|nein|oops|ups|sorry|actually")
    + rf"|(?:can|could|would) you (?:please )?(?:{_UNDO}){ASKED}",
}
"""Each is for a whole line. "OK" is not among them, since above other lines it is only a filler."""


def verdict_of(words: str) -> Verdict | None:
    """What the words say, if all of their lines together say no more than that."""
    if len(words) > _LONGEST:
        return None
    entries = outline(lines_of(words))
    text = " ".join(each.text for each in entries if not each.ticked)
    text = re.sub(r" [:;]-?\)$", "", text).strip(_TRIMMINGS)
    if any(each.nested for each in entries):
        return None
    if re.fullmatch(f"(?:{_OKAY})[ .!]*", text, re.IGNORECASE):
        return "approve"
    return next((v for v, each in PATTERNS.items() if re.fullmatch(each, text, re.I)), None)
