"""Phrases about terminals: what they are doing, a key for one, and a watch on one."""

import re
from typing import get_args

from assistant.capture.rule import ANY, Phrase, alone, just
from assistant.dates.values import Doubt, Locale
from assistant.extras.consoles.effects import Key, OfferKey, SurveyConsoles
from assistant.watches.effects import PutWatch
from assistant.watches.sources.consoles import ALL_PANES, WATCH_PREFIX

_KEYS: dict[str, Key] = {
    **{key.lower(): key for key in get_args(Key)},
    "return": "Enter",
    "eingabe": "Enter",
}
_ALL = r"(?:terminals|consoles|konsolen|tmux[- ](?:panes|sessions|sitzungen))"
_ONE = r"(?:terminal|console|konsole|pane|tmux)"
_NAME = r"[`\"“„]?[\w%-]+(?::\d+(?:\.\d+)?)?[`\"”“]?"
# Without the word "terminal", only what cannot be anything else: "press 2 in lift" is a jot.
_PANE = rf"(?:{_ONE} {_NAME}|`?(?:[\w-]+:\d+(?:\.\d+)?|%\d+)`?)"
_END = r"[ ?.!]{0,4}"
_QUOTES = "`\"'“”„"
_SURVEY = just(SurveyConsoles())


@alone
def _key(words: str, _locale: Locale) -> OfferKey:
    key, *_, pane = (word.strip(_QUOTES) for word in words.split())
    if key.lower() not in _KEYS:
        raise Doubt("Only y, n, Enter, Tab or one digit can be pressed in a terminal.")
    return OfferKey(pane=pane, key=_KEYS[key.lower()])


@alone
def _watch(words: str, _locale: Locale) -> PutWatch:
    named = re.search(rf"(?:if|when|wenn|falls) ({_PANE}) \w", words, re.IGNORECASE)
    pane = named[1].split()[-1].strip(_QUOTES) if named else None
    return PutWatch(
        title=f"Terminal {pane}" if pane else "Terminals",
        ref=WATCH_PREFIX + (pane or ALL_PANES),
        minutes=15,
        ping=words.lower().startswith("ping"),
        keep=pane is None,
    )


PHRASES: tuple[Phrase, ...] = (
    ("en", rf"(?:what|how)(?: are|['’]re) (?:my|the) {_ALL} (?:doing|up to){_END}", _SURVEY),
    ("de", rf"was (?:machen|tun) (?:meine|die) {_ALL}(?: gerade)?{_END}", _SURVEY),
    (ANY, rf"{_ALL}{_END}", _SURVEY),
    ("en", rf"press (\S+ (?:in|on) {_PANE}){_END}", _key),
    ("de", rf"dr(?:ü|ue)cke? (\S+ (?:in|im) {_PANE}){_END}", _key),
    (
        "en",
        rf"((?:tell|ping) me (?:if|when) (?:{_PANE}|an?y? {_ONE}) (?:stalls|is stuck)){_END}",
        _watch,
    ),
    (
        "de",
        rf"((?:sage? mir(?: bescheid)?|pinge? mich),? (?:wenn|falls) (?:{_PANE}|eine? {_ONE})"
        rf" (?:hängt|stockt)){_END}",
        _watch,
    ),
)
