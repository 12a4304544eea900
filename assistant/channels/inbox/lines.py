"""Taking the new lines of the inbox, each with the embeds and the pasted mail that belong to it.

Each line stays a jotting of its own. So what is put below an old line does not make that line new.
"""

from dataclasses import replace

from assistant.capture import capture, is_jot
from assistant.channels.inbox.asking import Asking, Edit
from assistant.channels.inbox.page import Group, Page, is_spoken
from assistant.channels.inbox.reading import Jot
from assistant.dates.values import Locale
from assistant.ledger.jottings import Jotting, Place
from assistant.ledger.pastes import INBOX
from assistant.ledger.requests import Record
from assistant.vault.inbox import is_only_embeds
from assistant.vault.revisions import MOST_COMPARISONS, Revision, revision

# A request takes several writes. Further lines are only noted, and taken once they are approved.
MOST_TAKEN = 10_000


class NewLines:
    def __init__(
        self,
        asking: Asking,
        page: Page,
        known: list[Jotting | None],
        gone: list[Jotting],
        place: Place,
    ) -> None:
        """`known` has the jotting of each line that is not new. A new one may revise one `gone`."""
        self._asking, self._page, self._known, self._place = asking, page, known, place
        self._gone = list(gone) if known.count(None) * len(gone) <= MOST_COMPARISONS else []
        self._context, self._ledger = asking.context, asking.context.ledger
        self._is_last = True

    def take(self) -> None:
        groups = [group for group in self._page.groups() if self._news_in(group) != Group()]
        for count, group in enumerate(groups, 1):
            self._is_last = count == len(groups)
            if count > MOST_TAKEN and not group.paste:
                for position in self._news_in(group).lines:
                    self._note(position, None, "held")
            elif group.lines and (line := self._known[group.lines[0]]):
                self._take_below(line, group)
            else:
                self._take_line(group)

    def _take_line(self, group: Group) -> None:
        if not group.lines:
            self._ask(group)
            return
        first, *embeds = group.lines
        words = self._page.jots[first].identity
        is_earlier_stage = self._place == "copy" and any(
            revision(words, line.text) == "extended" for line in self._gone
        )
        edit = Edit() if is_earlier_stage else Edit.among(self._gone, words)
        if edit.old and edit.old.place in ("held", "approved"):  # it stays part of its flood
            self._note(first, None, edit.old.place)
        elif edit.only_tidies(words):
            self._note(first, None, self._place)
        elif not is_earlier_stage:
            embeds = [n for n in embeds if self._embed_goes_with(n, words, edit)]
            paste = group.paste
            if paste and paste.known and paste.known.stands:
                paste = paste if self._goes_with(paste.known.request, words, edit) else None
            self._ask(
                Group([first, *embeds], paste), self._asking.replaceable(edit.request), edit.how
            )
            return
        self._take_alone(self._news_in(Group(embeds, group.paste)))

    def _take_below(self, line: Jotting, group: Group) -> None:
        """A photo goes with any line that was just taken. A mail or a recording is a request by
        itself too, and so joins only a line that needed more."""
        news = self._news_in(group)
        replaced = self._asking.replaceable(line.request)
        stands_alone = news.paste or any(is_spoken(self._page.jots[n]) for n in news.lines)
        if replaced and (not stands_alone or self._asks_for_more(line.text)):
            self._ask(group, replaced, "extended")
        else:
            self._take_alone(news)

    def _take_alone(self, news: Group) -> None:
        spoken = [n for n in news.lines if is_spoken(self._page.jots[n])]
        for position in spoken:
            self._ask(Group([position]))
        if (rest := replace(news, lines=sorted({*news.lines} - {*spoken}))) != Group():
            self._ask(rest)

    def _embed_goes_with(self, position: int, words: str, edit: Edit) -> bool:
        if not (line := self._known[position]):
            return True
        if is_spoken(self._page.jots[position]):
            return bool(line.request) and line.request == edit.request
        return self._goes_with(line.request, words, edit)

    def _goes_with(self, request: str | None, words: str, edit: Edit) -> bool:
        """Whether what stood there before, as part of that request, is meant by the new line."""
        was_its = bool(request) and request == edit.request
        return was_its or bool(self._wordless(request)) or self._asks_for_more(words)

    def _wordless(self, request: str | None) -> Record | None:
        """It was put there a moment before the words that it was meant for."""
        old = self._asking.replaceable(request)
        return old if old and (not old.text or is_only_embeds(old.text)) else None

    def _asks_for_more(self, words: str) -> bool:
        """Unlike a phrase or a note to self, a question or an order may point to something."""
        locale = Locale.of(self._context.settings, self._asking.now)
        return words.endswith(":") or not (is_jot(words) or capture(words, locale))

    def _ask(
        self, group: Group, replaced: Record | None = None, how: Revision | None = None
    ) -> None:
        jots = [self._page.jots[position] for position in group.lines]
        known = [line for position in group.lines if (line := self._known[position])]
        earlier = [line.request for line in known]
        if group.paste and group.paste.known:
            earlier.append(group.paste.known.request)
        replaced = replaced or next(filter(None, map(self._wordless, earlier)), None)
        words, foreign = "\n".join(j.words for j in jots), "\n".join(j.foreign for j in jots)
        pastes = [group.paste] if group.paste else []
        jot = Jot(words.strip(), foreign.strip())
        record = self._asking.ask(jot, pastes, replaced, how, is_last=self._is_last)
        for line in known:
            self._ledger.jottings.assign(line, record.id)
        for position in self._news_in(group).lines:
            self._note(position, record.id, self._place)
        if group.paste:
            self._ledger.pastes.add(INBOX, group.paste.key, record.id)

    def _news_in(self, group: Group) -> Group:
        paste = group.paste if group.paste and not group.paste.known else None
        return Group([position for position in group.lines if not self._known[position]], paste)

    def _note(self, position: int, request: str | None, place: Place) -> None:
        path = self._context.settings.paths.inbox
        self._ledger.jottings.add(path, self._page.jots[position].identity, request, place)
