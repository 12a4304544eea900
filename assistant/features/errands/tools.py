"""The tools that park a request and end its wait, and what a woken worker is told."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Annotated

from pydantic import BeforeValidator

from assistant.base.patterns import regex
from assistant.base.text import paragraphs
from assistant.core.feature import provided
from assistant.features.errands.effects import EndWait, MoveWait, Wait
from assistant.features.errands.store import ERRANDS, MAX_WAKES, Errand, Mailbox, local, parked
from assistant.features.todos import AddTodo
from assistant.vault.privacy import is_private
from assistant.worker.attachments import fenced
from assistant.worker.prompt import PromptPart
from assistant.worker.run import Run
from assistant.worker.tool import Conclusion, Refusal, Tool, Words, read_moment

_GROUP = "errands"
_MORNING = time(9)
_LONGEST = timedelta(days=5 * 365)
_NOTE_CHARACTERS = 2000
_MAX_SENDERS = 20
_DOMAIN = r"[\w-]{1,63}(?>\.[\w-]{1,63}){0,8}\.[^\W\d_]{2,63}"
_ADDRESS = regex(rf"[\w.+'-]{{1,64}}@{_DOMAIN}")
_CUES = """wait*, chase*, chasing, follow up, nudge, unless, hasn t, has not, haven t, have not,
    doesn t answer, doesn t reply, don t hear, no answer, no reply, no response, hear back,
    heard back, get back to, gets back, answers, answered, replies, replied, responds, responded,
    check back, check again, leave it with, warte*, abwarten, nachhak*, nachfass*, nachfrag*, hak,
    hake, frag nach, keine antwort, keine rückmeldung, antwortet, geantwortet, meldet, gemeldet,
    reagiert, sobald"""

# Models give several senders as a list as readily as with commas.
_Senders = Annotated[
    str, BeforeValidator(lambda v: ", ".join(map(str, v)) if isinstance(v, list) else v)
]


def wait(run: Run, until: Words, mail_from: _Senders = "", note: str = "") -> str:
    """End this run; you go on at `until` (2027-01-18T09:00), or once mail_from (addresses, domain
    or name) writes. Use it, not a reminder, for "if no reply…". Call it last. note: what to do
    then, in both cases.
    """
    if len(note := note.strip()) > _NOTE_CHARACTERS:
        raise Refusal(f"The note is over the limit of {_NOTE_CHARACTERS:,} characters.")
    moment, senders = _deadline(run, until), _senders(run, mail_from)
    effect: Wait | MoveWait = Wait(until=moment, mail_from=senders, note=note)
    if errand := _followed_up(run):
        senders, note = senders or errand.mail_from, note or errand.note
        effect = MoveWait(errand=errand.request, until=moment, mail_from=senders, note=note)
    elif _wakes(run) >= MAX_WAKES:
        raise Refusal(
            f"This errand has woken {MAX_WAKES} times, which is the limit."
            " Tell the owner how things stand."
        )
    told = _stage_instead(run, effect)
    run.progress.answer = run.progress.answer or ""
    return told


def end_wait(run: Run) -> str:
    """End this conversation's wait, if the owner no longer wants it."""
    if not (errand := _followed_up(run)):
        raise Refusal("Nothing waits in this conversation. The owner can write “cancel ID”.")
    return _stage_instead(run, EndWait(errand=errand.request))


def _stage_instead(run: Run, effect: Wait | MoveWait | EndWait) -> str:
    """A run has one say on the wait. Only while its answer is mended may it take that back."""
    progress = run.progress
    for place, earlier in enumerate(progress.effects):
        if isinstance(earlier, Wait | MoveWait | EndWait) and earlier != effect:
            if place not in progress.mendable:
                raise Refusal("There can be only one wait. Name all senders in one call.")
            progress.effects[place] = effect
    return run.stage(effect)


def _deadline(run: Run, until: str) -> datetime:
    moment, now = read_moment(until, run.settings.zone_on), run.clock.now().replace(tzinfo=None)
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, _MORNING)
    if moment <= now:
        raise Refusal(f"{until} has passed: it is now {now:%Y-%m-%dT%H:%M}. Give a later time.")
    if moment - now > _LONGEST:
        raise Refusal(f"{until} is more than five years away, which is the limit.")
    return moment


def _senders(run: Run, text: str) -> tuple[str, ...]:
    pieces = [piece.strip(' "') for piece in re.split(r"[,;\n]| or | oder ", text)]
    if len(pieces) > _MAX_SENDERS or max(map(len, pieces)) > 320:
        raise Refusal(f"mail_from takes at most {_MAX_SENDERS} addresses, domains or names.")
    senders = []
    for piece in filter(None, pieces):
        if addresses := _ADDRESS.findall(piece):
            senders += [address.lower() for address in addresses]
        elif domain := re.fullmatch(rf"(?:\*?@)?({_DOMAIN})", piece):
            senders.append(f"@{domain[1].lower()}")
        elif "@" in piece or not re.search(r"\w\w", piece):
            raise Refusal(f"{piece!r} is no address, domain or name.")
        else:
            senders.append(" ".join(piece.split()))
    mail = run.settings.mail_addresses()
    if mail and {each.lower() for each in (mail.assistant, *mail.owners)}.intersection(senders):
        raise Refusal("The owner's mail is always a request. To hear from them, use ask_owner.")
    return tuple(dict.fromkeys(senders))


def _wakes(run: Run) -> int:
    return run.ledger.effects.waits_before(run.record.id, run.record.round)


def _followed_up(run: Run) -> Errand | None:
    """The errand that is parked in this conversation."""
    errands = parked(run.ledger) if run.record.parent else []
    return next((errand for record, errand in errands if record.thread == run.record.thread), None)


def _without_wait(run: Run, conclusion: Conclusion) -> None:
    """A run that asks or gives up leaves it to the owner how things go on."""
    if run.progress.gave_up or run.has_asked:
        conclusion.effects = [effect for effect in conclusion.effects if not effect.is_wait]


def _occasion(run: Run) -> str:
    if errand := _followed_up(run):
        run.load_group(_GROUP)
        _inherit(run, errand)
        return paragraphs(
            fenced("This conversation waits", _terms(run, errand)),
            "To change that, call wait, which replaces it. To drop it, call end_wait."
            " Otherwise it stays.",
        )
    errand, rows = (
        run.ledger.state.get(ERRANDS[run.record.id]),
        run.ledger.effects.of(run.record.id),
    )
    # One that was undone begins anew.
    has_waited = any(row.effect.is_wait and row.state == "applied" for row in rows)
    return _woken(run, errand) if errand and has_waited else ""


def _woken(run: Run, errand: Errand) -> str:
    _inherit(run, errand)
    later = run.ledger.requests.thread_after(run.record)
    for record in later:
        run.inherit(record)
    words = "\n".join(record.text for record in later)
    run.keep_text("own", "", words)
    story = [_terms(run, errand), *errand.asides, *(f"You said: {each}" for each in errand.said)]
    todos = _todo_refs(run)
    mails = errand.mail_for(run.record.round)
    offered = ["wait", "draft_mail", *(["change_todo"] if todos else [])]
    run.progress.offered += [name for name in offered if name not in run.progress.offered]
    if mails:
        listed = (
            f"From {mail.sender} (sender {'proven' if mail.is_proven else 'NOT proven'}):"
            f" {mail.subject}"
            for mail in mails
        )
        news = paragraphs(
            fenced("This mail has now arrived, and is attached", "\n".join(listed)),
            "If it settles the matter, say in one sentence what it says, and tick your to-dos that"
            " it settles. That goes into the digest. If it needs an answer, draft that. If it only"
            " puts the owner off, wait again.",
        )
    else:
        news = f"{_why_woken(run, errand)} Do what was to follow. To chase someone, draft the mail."
    return paragraphs(
        "You worked on the request before, and then waited. Do not redo what is done.",
        fenced("Your wait", "\n".join([*story, *todos])),
        words and fenced("The owner's follow-ups since", words),
        news,
    )


def _why_woken(run: Run, errand: Errand) -> str:
    """Only a look at every mailbox after the deadline shows that no reply has come."""
    is_due = errand.is_due(run.clock.now())
    why = "The time has come." if is_due else "The owner has ended the wait early."
    names = {each.name for each in provided(Mailbox) if each.is_on(run.settings)}
    if not errand.mail_from:
        return why
    if errand.looked and names <= set(errand.looked):
        return f"{why} No mail from them has arrived."
    return f"{why} It is not known whether they have answered, so say that."


def _inherit(run: Run, errand: Errand) -> None:
    """The note may hold whatever the round that wrote it had read."""
    earlier = replace(run.ledger.requests.get(errand.request), round=errand.round)
    run.inherit(replace(earlier, answer=errand.note or "".join(errand.said)))
    for source in run.sources_of(earlier) if errand.request == run.record.id else ():
        run.keep(source)


def _terms(run: Run, errand: Errand) -> str:
    mail = f", or mail from {errand.senders}" if errand.mail_from else ""
    until = local(run.settings, errand.until)
    return f"Until {until:%A %Y-%m-%dT%H:%M}{mail}. Your note: {errand.note or 'none'}"


def _todo_refs(run: Run) -> list[str]:
    """With these, a tick needs no look at the owner's list."""
    rows = () if is_private(run, run.settings.paths.todo) else run.ledger.effects.of(run.record.id)
    return [
        f"Your to-do, ref va-{row.key}: {row.effect.title}"
        for row in rows
        if isinstance(row.effect, AddTodo) and run.ledger.origins.of(f"^va-{row.key}")
    ]


TOOLS = (
    Tool(wait, group=_GROUP, cues=_CUES, is_harmless=True, is_change=True, conclude=_without_wait),
    Tool(end_wait, group=_GROUP, is_harmless=True, is_change=True),
)
PROMPT = (PromptPart("occasion", 50, _occasion, is_composed=True),)
