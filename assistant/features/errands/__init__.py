"""Errands: requests that wait for a time or for someone's mail, and then go on."""

from assistant.core.feature import Feature, NoteSection
from assistant.features.errands import effects
from assistant.features.errands.awaited import (
    AwaitedMail,
    Reach,
    awaited_senders,
    imap_mailbox,
    note_mailed,
    was_awaited,
)
from assistant.features.errands.hooks import ErrandHooks
from assistant.features.errands.notes import ErrandNotes, errands_folder
from assistant.features.errands.sections import awaits_of, waiting_for
from assistant.features.errands.service import ErrandService
from assistant.features.errands.store import (
    Arrival,
    Errand,
    Mailbox,
    awaiting_mail,
    looked_through,
    mail_arrived,
    out_of_reach,
)

__all__ = [
    "FEATURE",
    "Arrival",
    "AwaitedMail",
    "Errand",
    "Mailbox",
    "Reach",
    "awaited_senders",
    "awaiting_mail",
    "awaits_of",
    "errands_folder",
    "imap_mailbox",
    "looked_through",
    "mail_arrived",
    "note_mailed",
    "out_of_reach",
    "waiting_for",
    "was_awaited",
]

FEATURE = Feature(
    effects={
        effects.Wait: effects.WaitHandler,
        effects.MoveWait: effects.MoveWaitHandler,
        effects.EndWait: effects.EndWaitHandler,
        effects.KeepReply: effects.KeepReplyHandler,
        effects.TellInDigest: effects.TellInDigestHandler,
    },
    services=[AwaitedMail, ErrandService, ErrandNotes],
    hooks=ErrandHooks(),
    status=[NoteSection("Waiting for", waiting_for, order=10)],
    tools="assistant.features.errands.tools",
)
