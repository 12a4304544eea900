"""Takes a change of ours back out of a note that the owner may have edited since."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from assistant.vault.hunks import Edit, Hunk, OurLine, contents, exact_lines, read_edits, version_of
from assistant.vault.lines import indent_of, join_lines, line_ending, split_lines

_HEADING = re.compile(r"(#{1,6}) ")


def revert(current: str, hunks: Sequence[Hunk]) -> tuple[str, list[str]]:
    """The note without our change, and our lines that the owner's later edits keep from undoing.

    Those lines are given as we wrote them. A task that was deleted since is among them, and so is
    one of ours that an earlier revert took out of an edited note.
    """
    text, kept = _revert(current, hunks)
    # Among many equal lines it can be unclear which are ours. Then nothing is touched.
    if text != current and _revert(text, hunks)[0] != text:
        return current, [line for hunk in hunks for line in contents(hunk["added"]) if line.strip()]
    return text, kept


def _revert(current: str, hunks: Sequence[Hunk]) -> tuple[str, list[str]]:
    version = version_of(current)
    if not hunks or version == hunks[0]["before"]:
        return current, []
    if version != hunks[0]["after"]:
        return _Merge(current, hunks).run()
    lines = exact_lines(current)
    for hunk in reversed(hunks):
        lines[hunk["at"] : hunk["at"] + len(hunk["added"])] = hunk["removed"]
    return "".join(lines), []


class _Merge:
    def __init__(self, current: str, hunks: Sequence[Hunk]) -> None:
        self.current = current
        self.lines = split_lines(current)
        self.texts = contents(self.lines)
        self.places: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            self.places[text].append(number)
        self.copies = Counter({text: n for hunk in hunks for text, n in hunk["copies"].items()})
        self.edits = read_edits(hunks)
        self.taken: set[int] = set()

    def run(self) -> tuple[str, list[str]]:
        for edit in self.edits:
            self._locate(edit)
        for edit in reversed(self.edits):
            self._keep_what_others_need(edit)
            self._locate_blanks(edit)
        ours = [line for edit in self.edits for line in edit.added]
        kept = [line.text for line in ours if line.now_at is None and line.text.strip()]
        return join_lines(self._rebuilt(ours), like=self.current), kept

    def _locate(self, edit: Edit) -> None:
        """A line is ours only while the note has more copies of it than before, or we moved it."""
        expected, parent = edit.at, None
        for index, line in enumerate(edit.added):
            if not line.text.strip():
                continue
            is_detail = parent is not None and indent_of(line.text) > indent_of(parent.text)
            stays_with_task = is_detail and parent and parent.now_at is None and not line.replaced
            parent = parent if is_detail else line
            free = [number for number in self.places[line.text] if number not in self.taken]
            owners_copies = self.copies[line.text] - (line.moved_from == line.text)
            if len(free) > max(owners_copies, 0) and not stays_with_task:
                above = edit.added[index - 1].text if index else "".join(edit.above[:1])
                line.now_at = self._best(free, above, expected)
                self.taken.add(line.now_at)
                expected = line.now_at + 1

    def _best(self, numbers: list[int], above: str, expected: int) -> int:
        return min(numbers, key=lambda n: (self._text(n - 1) != above, abs(n - expected)))

    def _keep_what_others_need(self, edit: Edit) -> None:
        """A heading or task stays if it has gained lines, and a task's details stay with it."""
        for line in reversed(edit.added):
            if line.now_at is None or line.replaced is not None:
                continue
            under = [n for n in self._under(line.now_at) if self.texts[n].strip()]
            first_other = next((self.texts[n] for n in under if n not in self.taken), None)
            if first_other is not None and first_other not in edit.below:
                staying = {line.now_at, *([] if _HEADING.match(line.text) else under)}
                for each in edit.added:
                    if each.now_at in staying and each.replaced is None:
                        self.taken.discard(each.now_at)
                        each.now_at = None

    def _under(self, parent: int) -> Iterator[int]:
        heading, margin = _HEADING.match(self.texts[parent]), indent_of(self.texts[parent])
        for number in range(parent + 1, len(self.texts)):
            text = self.texts[number]
            if heading:
                if (other := _HEADING.match(text)) and len(other[1]) <= len(heading[1]):
                    return
            elif text.strip() and indent_of(text) <= margin:
                return
            yield number

    def _locate_blanks(self, edit: Edit) -> None:
        """Blank lines all look alike, so one goes only together with the line next to it."""
        forward = list(zip(edit.added, edit.added[1:], strict=False))
        neighbours = [(line, following, -1) for line, following in reversed(forward)]
        neighbours += [(line, previous, 1) for previous, line in forward]
        for line, neighbour, step in neighbours:
            if line.text.strip() or line.now_at is not None or neighbour.now_at is None:
                continue
            number = neighbour.now_at + step
            if self._text(number) == line.text and number not in self.taken:
                line.now_at = number
                self.taken.add(number)

    def _rebuilt(self, ours: list[OurLine]) -> Iterator[str]:
        swaps = {line.now_at: line.replaced for line in ours if line.replaced is not None}
        returning = self._returning(ours)
        ending = line_ending(self.current)
        for number, line in enumerate([*self.lines, ""]):
            yield from (text + ending for text in returning[number])
            if number in swaps:
                yield swaps[number] + line[len(self.texts[number]) :]
            elif line and number not in self.taken:
                yield line

    def _returning(self, ours: list[OurLine]) -> dict[int, list[str]]:
        """The lines that we removed or moved away, by the line that they go in front of."""
        present = Counter(text for n, text in enumerate(self.texts) if n not in self.taken)
        present.update(line.replaced for line in ours if line.replaced is not None)
        present.update(line.moved_from for line in ours if line.moved_from and line.now_at is None)
        missing = self.copies - present
        returning: dict[int, list[str]] = defaultdict(list)
        for edit in self.edits:
            lines = []
            for text in edit.removed:
                if missing[text] > 0 or not text.strip():
                    missing[text] -= 1
                    lines.append(text)
            if any(map(str.strip, lines)):
                returning[self._old_place(edit)] += lines
        return returning

    def _old_place(self, edit: Edit) -> int:
        """Next to the nearest old neighbour that is still there."""
        sides = [(distance, 1, text) for distance, text in enumerate(edit.above)]
        sides += [(distance, -1, text) for distance, text in enumerate(edit.below)]
        for distance, step, text in sorted(sides, key=lambda side: side[0]):
            standing = [number for number in self.places[text] if number not in self.taken]
            if text.strip() and standing:
                number = min(standing, key=lambda n: abs(n - edit.at))
                for _ in range(distance):
                    if (passed := self._text(number + step)) is None or _HEADING.match(passed):
                        break
                    number += step
                return number + (step > 0)
        return min(edit.at, len(self.lines))

    def _text(self, number: int) -> str | None:
        return self.texts[number] if 0 <= number < len(self.texts) else None
