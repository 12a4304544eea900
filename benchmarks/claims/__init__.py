"""Sources with answers about them, all model-written and model-labelled.

In an answer, `{true~altered}` is a figure as the sources back it, and as a model might get it
wrong. The rules were written against `tuning.txt`. They were then run on `held_out.txt`,
`later.txt`, `everyday.txt` and `last.txt` in turn, and mended after each.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from assistant.features.evidence.claims import Claim, claims_in
from assistant.features.evidence.matching import Index
from assistant.features.evidence.places import Text

TODAY = date(2027, 1, 12)
_FIGURE = re.compile(r"\{([^{}~]+)~([^{}~]+)\}")


@dataclass
class Score:
    figures: int = 0
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)
    """Whatever is flagged in a true answer, be it one of the figures or not."""


def cases(part: str) -> Iterator[tuple[list[Text], str]]:
    """Each case's sources and its answer."""
    for case in Path(__file__).with_name(f"{part}.txt").read_text("utf-8").split("\n=====\n"):
        sources, answer = case.split("\n--- answer\n")
        texts = sources.split("\n--- source\n")
        yield [Text(text, is_calculation=text.startswith("Result\n")) for text in texts], answer


def true_form(answer: str) -> str:
    return _FIGURE.sub(r"\1", answer)


def unfound(answer: str, index: Index) -> list[Claim]:
    return [claim for claim in claims_in(answer, today=TODAY) if not index.find(claim)]


def score(part: str) -> Score:
    """Checks each true answer, and then each answer with one figure altered."""
    result = Score()
    for texts, answer in cases(part):
        index = Index(texts)
        result.false_alarms += [claim.spelling for claim in unfound(true_form(answer), index)]
        for figure in _FIGURE.finditer(answer):
            before, after = true_form(answer[: figure.start()]), true_form(answer[figure.end() :])
            start, end = len(before), len(before + figure[2])
            claims = claims_in(before + figure[2] + after, today=TODAY)
            result.figures += 1
            if all(index.find(c) for c in claims if c.start < end and start < c.end):
                result.missed.append(figure[2])
    return result
