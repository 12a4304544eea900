"""Handing Obsidian Headless to the daemon, once the owner has logged it in."""

import shlex
from contextlib import closing
from dataclasses import replace

from assistant.checks.sync import configuration, login, node
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.setup.draft import Draft
from assistant.setup.terminal import tell, waiting

PURPOSE = (
    "The assistant keeps Obsidian Sync running, with Obsidian Headless (`ob`)."
    " Skip this if something else syncs the vault."
)
PROGRAM = "ob"


def present(draft: Draft) -> str:
    return shlex.join(draft.settings.sync.command) if draft.settings.sync else ""


def set_up(draft: Draft) -> None:
    if not draft.settings.sync:
        draft.set("sync", command=[PROGRAM, "sync", "--continuous"])
    with closing(Context.open(draft.home)) as saved, waiting("Asking the client"):
        context = replace(saved, settings=draft.settings)
        for finding in (each for check in (node, login, configuration) for each in check(context)):
            if finding.level == "FAILED":
                raise AssistantError(finding.text)
    tell("It is ready. From now on, do not run `ob sync` yourself.")
