"""Tools that turn to the owner for attention, an answer, or a job that is left to them."""

from assistant.core.results import AskOwner
from assistant.features.attention import FlagUrgent
from assistant.features.conversation.drafts import Draft
from assistant.features.conversation.recipients import recipients, vouched
from assistant.features.conversation.replies import answered_mail, reply_draft
from assistant.web.addresses import address_key, addresses_in
from assistant.worker.run import Run
from assistant.worker.tool import Conclusion, Refusal, Tool, Words, read_moment
from calendars.clock import YEARS, as_datetime

_MOST_CHOICES = 8


def flag_urgent(run: Run, text: Words, deadline: str | None = None) -> str:
    """Interrupt the owner, only for what cannot wait a day. deadline: local time."""
    if not deadline:
        return run.stage(FlagUrgent(text=text))
    moment = as_datetime(read_moment(deadline, lambda _: run.settings.zone), None)
    if moment.year not in YEARS:  # The ledger could not read it back.
        raise Refusal(f"{deadline!r} is no real deadline. Leave it out if there is none.")
    return run.stage(FlagUrgent(text=text, deadline=moment))


def ask_owner(run: Run, question: Words, default: str = "", choices: tuple[str, ...] = ()) -> str:
    """If you cannot go on, end with one self-contained question and a default."""
    if run.has_asked:
        raise Refusal("You have already asked your one question.")
    if len(choices) > _MOST_CHOICES:
        raise Refusal(f"Give at most {_MOST_CHOICES} choices.")
    return run.stage(AskOwner(question=question, default=default, choices=choices))


def give_up(run: Run, reason: Words) -> str:
    """End as failed. Say why, what you found and what the owner can do."""
    run.progress.gave_up = reason
    return "The request ends here."


async def draft_mail(run: Run, subject: Words, body: Words, to: str = "", reply: str = "") -> str:
    """Draft a mail for the owner to send. to: addresses, or names to look up; guess no address.
    reply: the id of the mail it answers, or "attached"."""
    subject = " ".join(subject.split())
    if answered := await answered_mail(run, reply, to, subject):
        return run.stage(reply_draft(run, answered, to, subject, body))
    found = await recipients(run, to)
    to, remark = ",".join(found.addresses), " ".join(found.remarks)
    return found.asked or run.stage(Draft(to=to, subject=subject, body=body, remark=remark))


def _unlink_drafts(run: Run, conclusion: Conclusion) -> None:
    """A draft's link holds its whole text, and one tap could address that to a stranger."""
    for draft in run.progress.effects if run.progress.tainted else ():
        if isinstance(draft, Draft) and (why := _why_unsafe(run, draft)):
            conclusion.effects = [effect for effect in conclusion.effects if effect != draft]
            conclusion.appendix.append(
                f"## Draft: {draft.subject}\n\nIt has no link, because {why}. "
                f"Check it before you copy the text.\n\n{draft.body}"
            )


def _why_unsafe(run: Run, draft: Draft) -> str:
    """An address in foreign text, or none, will do only while the draft can quote no note."""
    known = addresses_in(" ".join([run.own_words, *vouched(run)]))
    if not run.progress.opened_notes:
        known |= addresses_in(run.prompt)
    elif not draft.to:
        return "it was written after reading both your notes and a stranger's text"
    keys = {key.lower() for key in known}
    is_strange = any(address_key(a).lower() not in keys for a in draft.to.split(",") if a)
    return f"the address {draft.to} may come from a stranger" if is_strange else ""


TOOLS = (
    Tool(flag_urgent, is_harmless=True),
    Tool(ask_owner, is_harmless=True),
    Tool(give_up, is_harmless=True),
    Tool(
        draft_mail,
        group="mail",
        cues="""draft*, reply, respond, write, a mail, an email, an e-mail, mail to, email to,
            letter, entw*, antworte*, beantworte*, antwort an, eine mail, eine e-mail, mail an,
            *brief, schreib, schreibe, anschreiben, formulier*""",
        is_harmless=True,
        is_change=True,
        conclude=_unlink_drafts,
    ),
)
