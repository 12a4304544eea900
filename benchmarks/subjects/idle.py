"""The daemon at rest, with mail connected, after a reminder and a mail through the model."""

import shutil

from benchmarks.figure import Figure
from benchmarks.idling import Idle
from benchmarks.lab import PACKAGES, Lab
from tests.rig.mail_servers import owner_mail
from tests.rig.model import ScriptedModel, call, say
from tests.rig.owner import Owner
from tests.rig.telegram import Telegram


def measure(lab: Lab) -> list[Figure]:
    usual, uncompiled = _used(lab, lab.owner()), _used(lab, _owner_without_bytecode(lab))
    return [
        Figure("Idle memory", lambda: usual.memory, "MiB", at_most=50),
        Figure("Idle memory, no .pyc files", lambda: uncompiled.memory, "MiB", at_most=50),
        Figure("Idle CPU a minute", lambda: usual.cpu, "s", at_most=0.03),
    ]


def _used(lab: Lab, owner: Owner) -> Idle:
    model = lab.start(ScriptedModel(call("add_todo", title="Buy milk"), say("Done.")))
    telegram, (imap, smtp) = lab.start(Telegram()), lab.mail_servers()
    owner.use_mail(imap, smtp)
    owner.use_model(model)
    owner.use_telegram(telegram)
    idle = lab.idle_daemon(owner, after=lambda: model.calls and smtp.received and telegram.sent)
    owner.jot("remind me in 1 minute to stretch")
    imap.deliver(owner_mail("could you put milk on my list?"))
    return idle


def _owner_without_bytecode(lab: Lab) -> Owner:
    """Its daemon compiles our source as it starts, and keeps some of the memory that takes."""
    owner, source = lab.owner(), lab.folder()
    for package in PACKAGES:
        shutil.copytree(package, source / package.name, ignore=shutil.ignore_patterns("*.pyc"))
    owner.environment |= {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": "1"}
    return owner
