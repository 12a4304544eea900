"""Keeping what is private from the remote.

The history in the home holds every note and the requests that changed it. Once any of that is
private, its commits stay at home, and the remote gets commits of its own with the other notes.
"""

import re
from datetime import datetime

from assistant.context import Context
from assistant.improve.history.notes import Notes, differences, in_words
from assistant.improve.history.repository import MAIN, Commit, Entry, Repository
from assistant.vault.links import find_links, resolve
from assistant.vault.privacy import is_private
from assistant.vault.private_folders import says_private

_PUBLIC = "refs/public"
# Wider than the property itself. A false alarm only costs the remote some commit messages.
_PROPERTY = re.compile(r"""^[-+].*\bprivate["']?[ \t]*:""", re.IGNORECASE | re.MULTILINE)
_REQUEST = re.compile(r"^Request: (\w+)$", re.MULTILINE)


def commit_to_push(context: Context, tip: str | None, now: datetime) -> str | None:
    """One that follows the remote's `tip`. None: there is no news. Hold the "delivery" lock."""
    repository = Repository(context)
    if not _holds_private(context, repository, f"{tip}..{MAIN}" if tip else MAIN):
        return repository.head()
    ours, theirs = repository.notes_at(MAIN), repository.notes_at(tip) if tip else {}
    changes = tuple(
        change
        for change in differences(theirs, ours)
        if not (is_private(context, change.path) or says_private(change.after or ""))
    )
    if not changes:
        return None
    notes: Notes = {change.path: change.after for change in changes}
    entry = Entry(at=now, by="assistant", summary=f"The vault {in_words(changes)}")
    repository.add([Commit(entry=entry, notes=notes)], tip, branch=_PUBLIC)
    public = repository.ask("rev-parse", _PUBLIC)
    repository.keep_ours(public, now)  # or the next fetch would take it for a change of theirs
    return public


def _holds_private(context: Context, repository: Repository, unpushed: str) -> bool:
    if context.settings.recall.private_folders:
        return True
    log = repository.ask("log", "--first-parent", "--patch", "--text", "--format=%B", unpushed)
    if _PROPERTY.search(log):
        return True
    # A note may have become private with an edit that was not committed.
    paths = {*repository.notes_at(MAIN)}
    for record in filter(None, map(context.ledger.requests.find, _REQUEST.findall(log))):
        linked = (resolve(context.vault, link.target) for link in find_links(record.text))
        written = (write.path for write in context.ledger.journal.of(record.id))
        paths |= {record.thread, *filter(None, linked), *written}
    return any(is_private(context, path) for path in paths)
