"""The owner's say over a request that they name: cancel, retry, undo, approve and reject."""

from assistant.capture.rule import ANY, END, ID, Phrase, Rule, alone
from assistant.effects.control import Action, Control


def _control(action: Action) -> Rule:
    return alone(lambda target, _locale: Control(action=action, target=target.lower()))


def _with_id(verbs: str) -> str:
    return rf"(?:{verbs}):? {ID}{END}|{ID}:? (?:bitte )?(?:{verbs}){END}"


PHRASES: tuple[Phrase, ...] = (
    (ANY, _with_id("cancel"), _control("cancel")),
    (ANY, _with_id("retry"), _control("retry")),
    (ANY, _with_id("undo"), _control("undo")),
    (ANY, _with_id("approve"), _control("approve")),
    (ANY, _with_id("reject"), _control("reject")),
    ("de", _with_id("abbrechen|abbruch|stornieren?|stopp"), _control("cancel")),
    ("de", _with_id("wiederholen?|nochmal|erneut versuchen"), _control("retry")),
    ("de", _with_id("r(?:ü|ue)ckg(?:ä|ae)ngig(?: machen)?"), _control("undo")),
    ("de", _with_id("genehmigen?|freigeben|bestätigen?"), _control("approve")),
    ("de", _with_id("ablehnen|verwerfen"), _control("reject")),
    ("de", rf"brich {ID} ab{END}", _control("cancel")),
    ("de", rf"mache? {ID} rückgängig{END}", _control("undo")),
    ("de", rf"gib {ID} frei{END}", _control("approve")),
    ("de", rf"lehne? {ID} ab{END}", _control("reject")),
    (ANY, rf"revert:? {ID}{END}", _control("undo")),
)
