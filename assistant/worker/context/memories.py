"""The memories that a request gets. Each goes in whole or not at all."""

import re
from collections import Counter

from assistant.recall.query import telling_words
from assistant.recall.words import stem, stems
from assistant.vault.memory import read_facts
from assistant.worker.reading import clean_text
from assistant.worker.run import Run

# A rule such as "never before 9" matters even to a request that shares no word with it.
_RULE = re.compile(
    r"\b(?:no|not|don['’]t|never|always|only|must|avoid\w*|prefer\w*|allerg\w*|veg(?:an|et)\w*"
    r"|kein\w*|nicht|nie|niemals|immer|nur|lieber|bevorzug\w*)\b",
    re.IGNORECASE,
)


def memories(run: Run, room: int) -> str:
    """All of them, if they fit into `room` bytes."""
    path = run.settings.paths.memory
    lines = [f"- {fact}" for fact in read_facts(clean_text(run, path))]
    if sum(map(_size, lines)) > room:
        lines = [*_best(lines, run.record.text, room), f"[More with read_note: {path}]"]
    return "\n".join(["You remember:", *lines]) if lines else ""


def _best(lines: list[str], request: str, room: int) -> list[str]:
    """Those that share rare words with the request, then rules, then the newest."""
    wanted = {stem(word)[:5] for word in telling_words(request)}
    shared = [wanted & {each[:5] for each in stems(line)} for line in lines]
    counts = Counter(word for words in shared for word in words)

    def worth(number: int) -> tuple[float, int]:
        rule = 0.2 if _RULE.search(lines[number]) else 0
        return rule + sum(1 / counts[word] for word in shared[number]), number

    chosen = []
    for number in sorted(range(len(lines)), key=worth, reverse=True):
        if _size(lines[number]) <= room:
            room -= _size(lines[number])
            chosen.append(number)
    return [lines[number] for number in sorted(chosen)]


def _size(line: str) -> int:
    return len(line.encode()) + 2  # A line break takes two bytes in JSON.
