"""`search`."""

import json
from typing import Annotated

import typer

from assistant.cli.requests import AsJson
from assistant.cli.showing import printable
from assistant.config.home import Home
from assistant.context import Context
from assistant.recall.search import Search, by_note


def search(
    query: Annotated[list[str], typer.Argument(help="Words, or a whole question.")],
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="The most results to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the notes and past requests, best first."""
    context = Context.open(Home.locate())
    found = Search(context.home, context.settings, context.ledger).find(" ".join(query), limit)
    hits = by_note(found)
    if as_json:
        print(json.dumps([{"path": hit.path, "snippet": hit.snippet} for hit in hits], indent=2))
        return
    for hit in hits:
        print(printable(hit.path), printable(f"    {hit.snippet}"), sep="\n")
    if not hits:
        print("Nothing found.")
