"""One reading of a note: the owner's lines, the mails pasted among them, and what goes together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from assistant.channels.inbox.pastes import Paste, find_pastes
from assistant.channels.inbox.reading import Jot, lines_of
from assistant.context import Context
from assistant.vault.inbox import NO_LINE, is_only_embeds
from assistant.vault.lines import split_lines
from assistant.vault.links import embedded_recordings


@dataclass
class Group:
    """A line and what stands right below it. The numbers are positions in `Page.jots`."""

    lines: list[int] = field(default_factory=list)
    """After the first come embeds."""
    paste: Paste | None = None


class Page:
    def __init__(self, context: Context, note: str, text: str, known: Iterable[str]) -> None:
        """`note` is as `Pastes` has it. `known` are the digests of the lines that it held."""
        self._lines = split_lines(text)
        shown = list(map(context.secrets.redact, self._lines))
        remembered = context.ledger.pastes.of(note)
        self.pastes = find_pastes(shown, remembered, partial(_old_lines, text, known))
        own = self._lines.copy()
        for paste in self.pastes:
            self._lines[paste.start : paste.end] = [NO_LINE] * (paste.end - paste.start)
            own[paste.start : paste.end] = [""] * (paste.end - paste.start)
            if words := shown[paste.start][: paste.column]:
                self._lines[paste.start] = own[paste.start] = f"{words}\n"
        self.without_pastes = "".join(own)
        found = lines_of("".join(self._lines))
        self.items, self.jots = [item for item, _ in found], [jot for _, jot in found]
        self.has_conflict = any(item.is_contested for item in self.items)

    def groups(self) -> Iterator[Group]:
        entries: list[tuple[int, int | Paste]] = [
            *((item.start, position) for position, item in enumerate(self.items)),
            *((paste.start, paste) for paste in self.pastes),
        ]
        group = Group()
        for start, entry in sorted(entries, key=lambda pair: pair[0]):
            if group.paste or (group.lines and not self._goes_on(group, start, entry)):
                yield group
                group = Group()
            if isinstance(entry, Paste):
                group.paste = entry
            else:
                group.lines.append(entry)
        if group.lines or group.paste:
            yield group

    def _goes_on(self, group: Group, start: int, entry: int | Paste) -> bool:
        end, first = self.items[group.lines[-1]].end, self.jots[group.lines[0]]
        if is_spoken(first):
            return False
        if isinstance(entry, Paste):  # Mail programs put empty lines and rules above a header.
            return not any(map(str.isalnum, "".join(self._lines[end:start])))
        jot = self.jots[entry]
        has_words = not is_only_embeds(first.words)
        return start == end and is_only_embeds(jot.words) and (has_words or not is_spoken(jot))


def _old_lines(text: str, known: Iterable[str]) -> set[int]:
    """A line that stands there more often than it did may be a stranger's copy of it."""
    found = lines_of(text)
    added = Counter(jot.digest for _, jot in found) - Counter(known)
    old = (item for item, jot in found if jot.digest not in added)
    return {number for item in old for number in range(item.start, item.end)}


def is_spoken(jot: Jot) -> bool:
    """A recording with no typed words is a request by itself."""
    return is_only_embeds(jot.words) and bool(embedded_recordings(jot.words))
