"""Who sits on the panel: what each is asked, and the shape of the reply."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from assistant.domain.wording import shorten
from assistant.improve.review.revising import Edit
from assistant.worker.context.fence import fenced
from assistant.worker.review.panel import Panel
from assistant.worker.review.verification import EDIT_CHARACTERS

ANALYSTS = {
    "reliability": "What failed, was undone or had to be corrected, and what would prevent it?",
    "effectiveness": "What would make results more useful, and take less of the owner's time?",
    "simplicity": "What is needless, too long or contradictory, in the notes or in the results?",
}
VOTERS = {
    "evidence": "Does the evidence show the problem, and would this change mend it?",
    "harm": "Could it make other requests go worse, or weaken a safeguard?",
    "owner": "Would the owner agree, given what they have written and said?",
}

_Line = Annotated[str, AfterValidator(lambda text: shorten(text, 300))]


class Proposal(BaseModel):
    note: _Line
    change: _Line
    reason: _Line = ""
    evidence: list[str] = []

    def __str__(self) -> str:
        return f"In {self.note}: {self.change} Reason: {self.reason}"


class Analysis(BaseModel):
    proposal: Proposal | None


class Merger(BaseModel):
    """Only numbers, so merging can drop a proposal but never write one."""

    duplicates: list[int] = []
    rejected_before: list[int] = []


class Vote(BaseModel):
    accept: bool
    reason: _Line = ""


class Drafted(BaseModel):
    edit: Edit | None
    reason: _Line = ""


async def analyse(panel: Panel, lens: str, dossier: str) -> Analysis | None:
    task = (
        f"You are the analyst for {lens}. {ANALYSTS[lens]}\n"
        "Propose the one small change to one of the notes that would help most. What the owner says"
        " counts most. An outage or a one-off is no reason for a change.\n"
        '{"proposal": {"note": "its path", "change": "one sentence", "reason": "one sentence",'
        ' "evidence": ["ids of requests"]}}, or {"proposal": null} if nothing needs to change.'
    )
    return await panel.ask(f"analyst-{lens}", dossier, task, Analysis)


async def merge(panel: Panel, proposals: list[Proposal], rejected: list[str]) -> Merger | None:
    numbered = "\n".join(f"{number}. {each}" for number, each in enumerate(proposals, 1))
    papers = [fenced("Proposals", numbered), fenced("Rejected before", "\n".join(rejected))]
    task = (
        "You merge the proposals. By number, list those that mean the same as one with a lower"
        " number, and those that mean the same as one that was rejected before.\n"
        '{"duplicates": [], "rejected_before": []}'
    )
    return await panel.ask("merger", "\n\n".join(papers), task, Merger)


async def vote(panel: Panel, lens: str, dossier: str, proposal: Proposal) -> Vote | None:
    task = (
        f"You are the voter on {lens}. {VOTERS[lens]}\n"
        "Accept the proposal only if it is likely to help and unlikely to harm.\n"
        '{"reason": "one sentence", "accept": true or false}'
    )
    papers = f"{dossier}\n\n{fenced('The proposal', str(proposal))}"
    return await panel.ask(f"voter-{lens}", papers, task, Vote)


async def draft(panel: Panel, text: str, proposal: Proposal) -> Drafted | None:
    task = (
        "You are the applier. Make the accepted change and no other, in the note's language and"
        f" style, in at most {EDIT_CHARACTERS} characters. Keep all else that the owner wrote.\n"
        '{"edit": {"note": "its path", "old": "exact words from one line, or empty to append",'
        ' "new": "…"}}, or {"edit": null, "reason": "…"} if the note says so already.'
    )
    papers = f"{fenced('The note', text)}\n\n{fenced('The accepted change', str(proposal))}"
    return await panel.ask("applier", papers, task, Drafted)
