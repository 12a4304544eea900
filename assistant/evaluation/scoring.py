"""Judging what a model did with a case. Only code judges, and a case passes whole or not at all."""

import re
from collections.abc import Collection
from typing import Any

from assistant.domain.codec import to_plain
from assistant.domain.outcome import Outcome
from assistant.domain.wording import shorten
from assistant.evaluation.cases import Case, Pattern

# An invented value in one of these does harm, so they must be unset unless a pattern names them.
_NEVER_UNASKED = ("due", "undate", "repeat", "status", "cancel", "occurrence", "paused")

_Fields = dict[str, Any]


def mistakes(case: Case, outcome: Outcome, tools_called: Collection[str]) -> list[str]:
    gave_up_rightly = "give_up" in case.calls and "give_up" in tools_called
    if (stopped := outcome.failure or outcome.caveat) and not gave_up_rightly:
        return [stopped]
    answer = shorten(outcome.text, 80)
    return [
        *_wrong_effects(case, [to_plain(effect) for effect in outcome.effects]),
        *(f"It did not call {tool}." for tool in case.calls if tool not in tools_called),
        *(f"/{p}/ is not in the answer “{answer}”" for p in case.says if not _has(outcome.text, p)),
        *(f"/{p}/ is in the answer “{answer}”" for p in case.never_says if _has(outcome.text, p)),
    ]


def _wrong_effects(case: Case, staged: list[_Fields]) -> list[str]:
    missing = [pattern for pattern in case.effects if not _take(pattern, staged)]
    for pattern in case.tolerated:
        _take(pattern, staged)
    return [
        *(f"Missing: {_show(pattern)}" for pattern in missing),
        *(f"Unwanted: {_show(effect)}" for effect in staged),
    ]


def _take(pattern: Pattern, staged: list[_Fields]) -> bool:
    """Removes the first effect that fits, so that none counts twice."""
    for effect in staged:
        invented = any(effect.get(name) for name in _NEVER_UNASKED if name not in pattern)
        if not invented and all(_has(effect.get(name), p) for name, p in pattern.items()):
            staged.remove(effect)
            return True
    return False


def _has(value: object, expression: str) -> bool:
    return bool(re.search(expression, str(value or ""), re.IGNORECASE | re.DOTALL))


def _show(fields: _Fields) -> str:
    named = (f"{k}={shorten(str(v), 50)}" for k, v in fields.items() if v and k != "kind")
    return f"{fields['kind']}({', '.join(named)})"
