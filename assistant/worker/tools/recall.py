"""Searching the notes and past requests."""

from assistant.recall.search import Hit, Search
from assistant.vault.names import wikilink
from assistant.vault.privacy import is_private
from assistant.worker.context.fence import fenced
from assistant.worker.context.results import reference
from assistant.worker.reading import is_foreign, is_open_to_models, maker_of
from assistant.worker.run import Run
from assistant.worker.tool import Tool, Words

_HITS = 8


def search_notes(run: Run, query: Words, open_foreign: bool = False) -> str:
    """Search the owner's notes and past requests."""

    def may_see(hit: Hit) -> bool:
        if hit.request:
            return is_open_to_models(run, hit.request)
        return hit.path != run.settings.paths.inbox and not is_private(run, hit.path)

    hits = Search(run.home, run.settings, run.ledger, run.redact).find(query, _HITS, may_see)
    if not hits:
        return "Nothing found. Try other words, or the other language."
    run.open_notes()
    lines = [_line(run, hit, open_foreign) for hit in hits]
    found = fenced("Found", "\n".join(line for line, _ in lines))
    if any(withheld for _, withheld in lines):
        found += (
            "\nText from mail or the web is not shown. After read_note with its id, or a search"
            " with open_foreign, changes need the owner's approval."
        )
    return found


def _line(run: Run, hit: Hit, open_foreign: bool) -> tuple[str, bool]:
    """The line, and whether it withholds something. A clipping's very name is a stranger's."""
    foreign = (
        hit.request.tainted
        if hit.request
        else is_foreign(run, hit.path, run.vault.read(hit.path) or "")
    )
    if foreign and not open_foreign:
        maker = hit.request or maker_of(run, hit.path)
        return f"- {reference(run, maker) if maker else 'A note'} (not shown)", True
    if foreign:
        run.taint()
    return f"- {hit.request.id if hit.request else wikilink(hit.path)}: {hit.snippet}", False


TOOLS = (Tool(search_notes, is_harmless=True),)
