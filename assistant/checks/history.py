"""The history: git, the repository and the remote."""

from collections.abc import Iterator

from assistant.checks.finding import Finding, failure, fine
from assistant.context import Context
from assistant.improve.history.git import GitFailed, is_installed
from assistant.improve.history.recording import NO_GIT
from assistant.improve.history.remote import Remote
from assistant.improve.history.repository import Repository


def check(context: Context) -> Iterator[Finding]:
    settings, repository = context.settings.history, Repository(context)
    if not settings.enabled:
        return
    if not is_installed():
        yield Finding("FAILED" if settings.remote else "warning", NO_GIT)
        return
    try:
        if repository.exists:
            repository.ask("fsck", "--no-dangling")
        yield fine(f"Versions of instructions, skills and routines go to {repository.folder}.")
    except GitFailed as error:
        yield failure(f"{error} Restore a backup, or move {repository.folder} away to start anew.")
    for fault in context.ledger.faults.all():
        if fault.key.startswith("history-secret:"):
            yield Finding("warning", fault.text)
    if settings.remote:
        try:
            Remote(context).probe()
            yield fine("The remote answers.")
        except GitFailed as error:
            yield failure(f"{error} Check history.remote, and that git reaches it with no prompt.")
