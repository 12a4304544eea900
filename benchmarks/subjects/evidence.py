"""How well and how quickly an answer's figures are matched against its sources."""

import random
import re
import time

from assistant.features.evidence.claims import claims_in
from assistant.features.evidence.matching import Index
from assistant.features.evidence.places import Text
from benchmarks.claims import TODAY, cases, score, true_form
from benchmarks.figure import Figure
from benchmarks.lab import Lab

SOURCES = 30
PAGE_CHARACTERS = 20_000
PROSE = (
    "Our team has looked at what matters in daily use, and at what owners tell us after a while. "
    "Die Lieferung erfolgt an die angegebene Adresse, sobald die Zahlung eingegangen ist.\n"
)


def measure(lab: Lab) -> list[Figure]:
    figures = []
    for part in ("tuning", "held_out", "later", "everyday", "last"):
        result = score(part)
        name = f"of {result.figures} ({part.replace('_', ' ')})"
        missed, alarms = (
            100 * len(f) / result.figures for f in (result.missed, result.false_alarms)
        )
        figures += [
            Figure(f"Altered figures not flagged, {name}", missed, "%", at_most=5),
            Figure(f"True figures flagged, {name}", alarms, "%", at_most=5),
        ]
    return [*figures, *timings()]


def timings() -> list[Figure]:
    chance = random.Random(18)
    sources = [text.text for texts, _ in cases("tuning") for text in texts]
    answer = "\n\n".join(true_form(answer) for _, answer in list(cases("tuning"))[:2])
    pages = [_page(sources, PAGE_CHARACTERS, chance) for _ in range(SOURCES)]
    pages[:4] = [f"{page}\n{source}" for page, source in zip(pages, sources[:4], strict=False)]
    label = f"Matching {len(claims_in(answer, today=TODAY))} figures"
    return [
        Figure(f"{label} in {SOURCES} sources", _milliseconds(answer, pages), "ms", below=200),
        Figure(
            f"{label} in a page of 10 MB",
            _milliseconds(answer, [_page(sources, 10**7, chance)]),
            "ms",
        ),
    ]


def _page(sources: list[str], length: int, chance: random.Random) -> str:
    """Prose, between the set's sources with other digits."""
    parts = []
    while length > 0:
        source = re.sub(r"\d", lambda _: str(chance.randrange(10)), chance.choice(sources))
        parts.append(f"{source}\n{PROSE * 4}")
        length -= len(parts[-1])
    return "".join(parts)


def _milliseconds(answer: str, pages: list[str]) -> float:
    started = time.process_time()
    index = Index(map(Text, pages))
    for claim in claims_in(answer, today=TODAY):
        index.find(claim)
    return 1000 * (time.process_time() - started)
