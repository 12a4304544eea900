"""`search`."""

from typing import Annotated

import typer

from assistant.cli.printing import AsJson, say, say_json
from assistant.cli.words import refuse_flags
from assistant.config.home import Home
from assistant.context import Context
from assistant.recall.search import Search, by_note


def search(
    query: Annotated[
        list[str], typer.Argument(help="Words, or a whole question.", callback=refuse_flags)
    ],
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="The most results to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the notes and past requests, best first."""
    context = Context.open(Home.locate())
    searching = Search(context.home, context.settings, context.ledger, context.secrets.redact)
    found = searching.find(" ".join(query), limit)
    hits = by_note(found)
    if as_json:
        say_json([{"path": hit.path, "snippet": hit.snippet} for hit in hits])
        return
    for hit in hits:
        say(hit.path, f"    {hit.snippet}")
    if not hits:
        say("Nothing found.")
