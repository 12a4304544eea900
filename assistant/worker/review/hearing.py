"""One review, from the analysts to the replay. A restart goes through it again on saved replies."""

from assistant.config.review import Review as ReviewSettings
from assistant.domain.errors import AssistantError
from assistant.domain.outcome import Outcome
from assistant.improve.review.rejecting import Gate, Reject
from assistant.improve.review.rejections import rejections
from assistant.improve.review.revising import Change, Edit, Revise
from assistant.vault.instructions import read_instructions
from assistant.worker.folder import RunFolder
from assistant.worker.review import seats
from assistant.worker.review.case import Case
from assistant.worker.review.panel import Panel
from assistant.worker.review.replay import recorded_for, regression
from assistant.worker.review.seats import Proposal
from assistant.worker.review.verification import verified
from assistant.worker.run import Run

MAJORITY = 2

_COMPARED_REJECTIONS = 100


class _Stopped(Exception):
    def __init__(self, gate: Gate, reason: str, *, is_final: bool = True) -> None:
        self.gate, self.reason, self.is_final = gate, reason, is_final
        self.wording = ""


class Hearing:
    def __init__(self, run: Run, folder: RunFolder, case: Case) -> None:
        self._run = run
        self._folder = folder
        self._case = case
        self._panel = Panel(run, folder)
        self._earlier = [each for each in rejections(run.ledger, run.vault) if each.what.is_final]
        self._texts = dict(case.notes)
        """With the changes that have passed so far."""
        self._changes: list[Change] = []
        self._rejects: list[Reject] = []

    async def hold(self) -> Outcome:
        """Raises Halted."""
        dossier = self._case.dossier
        analyses = [await seats.analyse(self._panel, lens, dossier) for lens in seats.ANALYSTS]
        if not any(analyses):
            return Outcome(failure="No analyst's reply could be read. Try a stronger model.")
        proposals = [each.proposal for each in analyses if each and each.proposal]
        if self._case.is_tainted or any(map(self._cites_tainted, proposals)):
            self._run.taint()
        for proposal in await self._merged(proposals):
            try:
                await self._hear(proposal)
            except _Stopped as stopped:
                self._reject(proposal, stopped)
        return self._outcome()

    async def _merged(self, proposals: list[Proposal]) -> list[Proposal]:
        """Code weeds out the same words, and a model the same meaning."""
        distinct = {(each.note, each.change.casefold()): each for each in proposals}.values()
        fresh = [each for each in distinct if self._is_admitted(each)]
        notes = {each.note for each in fresh}
        earlier = [each.what for each in self._earlier if each.what.note in notes]
        if len(fresh) < 2 and not earlier:
            return fresh
        rejected = [f"In {each.note}: {each.summary}" for each in earlier[-_COMPARED_REJECTIONS:]]
        merger = await seats.merge(self._panel, fresh, rejected) or seats.Merger()
        merged = []
        for number, proposal in enumerate(fresh, 1):
            if earlier and number in merger.rejected_before:
                self._reject(proposal, _Stopped("repeat", "It means what was rejected before."))
            elif number == 1 or number not in merger.duplicates:
                merged.append(proposal)
        return merged

    def _is_admitted(self, proposal: Proposal) -> bool:
        try:
            self._require_new(proposal.note, proposal.change)
            if proposal.note not in self._texts:
                raise _Stopped("scope", "Only instructions, skills and routines can be changed.")
        except _Stopped as stopped:
            self._reject(proposal, stopped)
            return False
        return True

    async def _hear(self, proposal: Proposal) -> None:
        await self._vote(proposal)
        edit = await self._draft(proposal)
        try:
            self._require_new(proposal.note, edit.new)
            texts = self._texts | {proposal.note: self._verified(proposal.note, edit)}
            await self._replay(proposal.note, texts)
        except _Stopped as stopped:
            stopped.wording = edit.new
            raise
        self._texts = texts
        self._changes.append(Change(summary=proposal.change, reason=proposal.reason, edit=edit))

    def _require_new(self, note: str, words: str) -> None:
        for earlier in self._earlier:
            if earlier.covers(note, words):
                raise _Stopped("repeat", f"It was rejected in {earlier.review.id}.")

    async def _vote(self, proposal: Proposal) -> None:
        dossier = self._case.dossier
        cast = [await seats.vote(self._panel, by, dossier, proposal) for by in seats.VOTERS]
        against = [vote.reason for vote in cast if vote and not vote.accept]
        if len(against) >= MAJORITY:
            raise _Stopped("vote", f"{len(against)} of {len(cast)} against: {' '.join(against)}")
        if sum(vote.accept for vote in cast if vote) < MAJORITY:
            raise _Stopped("vote", "Too few votes could be read.", is_final=False)

    async def _draft(self, proposal: Proposal) -> Edit:
        text = read_instructions(self._texts[proposal.note])
        drafted = await seats.draft(self._panel, text, proposal)
        if not drafted:
            raise _Stopped("applier", "Its reply could not be read.", is_final=False)
        if not drafted.edit:
            raise _Stopped("applier", drafted.reason or "It found nothing to change.")
        return drafted.edit

    def _verified(self, note: str, edit: Edit) -> str:
        try:
            return verified(self._run, note, self._texts[note], edit)
        except AssistantError as error:
            raise _Stopped("verification", str(error)) from None

    async def _replay(self, note: str, texts: dict[str, str]) -> None:
        most = (self._run.settings.review or ReviewSettings()).replays
        for record in recorded_for(self._run, note, self._case.replayable, most):
            if worse := await regression(self._run, self._folder, record, self._case.notes, texts):
                raise _Stopped("replay", worse)

    def _cites_tainted(self, proposal: Proposal) -> bool:
        return not set(proposal.evidence).isdisjoint(self._case.tainted_requests)

    def _reject(self, proposal: Proposal, stopped: _Stopped) -> None:
        self._rejects.append(Reject(note=proposal.note, summary=proposal.change, **vars(stopped)))

    def _outcome(self) -> Outcome:
        read = {c.edit.note: self._case.digests[c.edit.note] for c in self._changes}
        revisions = [Revise(changes=tuple(self._changes), read=read)] if read else []
        return Outcome(effects=(*revisions, *self._rejects), model=self._panel.model)
