"""Searching notes and past requests. Every search first brings the index up to date."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from assistant.config.home import Home
from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.recall import query, sources
from assistant.recall.index import Document, Index, with_index
from assistant.recall.ranking import Term, best_first, rank, weigh
from assistant.recall.snippets import snippet
from assistant.vault.log_pages import block_prefix, log_pages
from assistant.vault.store import Vault

_FEW_REQUESTS = 3


@dataclass(frozen=True)
class Hit:
    path: str
    """A note that exists. For a request, its report or else its page of the log."""
    snippet: str
    request: Record | None = None


@dataclass(frozen=True)
class Search:
    home: Home
    settings: Settings
    ledger: Ledger
    redact: Callable[[str], str] = str
    """Blanks our secrets, which neither the index nor a snippet may hold."""

    @property
    def vault(self) -> Vault:
        return Vault(self.settings.vault)

    def find(self, question: str, limit: int, keep: Callable[[Hit], bool] = bool) -> list[Hit]:
        """The best hits that `keep` lets through, one for each note or request."""

        def use(index: Index) -> list[Hit]:
            self.update(index)
            return self.look_up(index, question, limit, keep)

        return with_index(self.home, use)

    def update(self, index: Index, go_on: Callable[[], bool] = lambda: True) -> None:
        sources.update_requests(index, self.ledger, go_on)
        sources.update_notes(index, self.home, self.vault, self.settings.paths, self._read, go_on)

    def look_up(
        self, index: Index, question: str, limit: int, keep: Callable[[Hit], bool] = bool
    ) -> list[Hit]:
        terms = weigh(index, query.terms(question))
        hits: dict[str, Hit] = {}
        for document in _ranked(index, terms, limit):
            if (hit := self._hit(document, terms)) and keep(hit):
                hits.setdefault(hit.request.id if hit.request else hit.path, hit)
            if len(hits) >= limit:
                break
        return list(hits.values())

    def _hit(self, document: Document, terms: list[Term]) -> Hit | None:
        if document.kind in ("note", "aside"):
            return self._note_hit(document.key, terms)
        record = self.ledger.requests.find(document.key)
        if record and record.note and (hit := self._note_hit(record.note, terms)):
            return hit
        if not record or not (page := self._log_page(record)):
            return None
        asked = snippet(f"{record.text}\n{record.subject}", terms)
        answered = "" if record.note else snippet(record.answer, terms)
        return Hit(page, " → ".join(filter(None, (asked, answered))), record)

    def _note_hit(self, path: str, terms: list[Term]) -> Hit | None:
        if (text := self._read(path)) is None:
            return None
        return Hit(path, snippet(sources.searchable(self.settings.paths, path, text), terms))

    def _log_page(self, record: Record) -> str | None:
        for path in log_pages(self.settings, record.received):
            if (text := self._read(path)) is None:
                break
            if block_prefix(record.id) in text:
                return path
        return None

    def _read(self, path: str) -> str | None:
        with suppress(AssistantError):
            if (text := self.vault.read(path)) is not None:
                return self.redact(text)
        return None


def by_note(hits: list[Hit]) -> list[Hit]:
    """Requests that share a page of the log become one hit."""
    groups: dict[str, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(hit.path, []).append(hit)
    return [
        replace(group[0], snippet=" … ".join(hit.snippet for hit in group[:_FEW_REQUESTS]))
        for group in groups.values()
    ]


def _ranked(index: Index, terms: list[Term], limit: int) -> Iterator[Document]:
    """Past requests must not crowd out the notes, so only the best few stand among them."""
    notes = rank(index, terms, ("note",), limit)
    requests = rank(index, terms, ("result", "request"), limit)
    yield from best_first(terms, notes + requests[:_FEW_REQUESTS])
    yield from requests[_FEW_REQUESTS:]
    yield from rank(index, terms, ("aside",), limit)
