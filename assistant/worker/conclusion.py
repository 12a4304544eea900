"""From what a run said and staged to its `Outcome`, with every unseen address disarmed."""

from assistant.domain.outcome import Outcome
from assistant.domain.wording import paragraphs
from assistant.effects.reports import Draft
from assistant.web.addresses import addresses_in
from assistant.web.disarming import Disarmer
from assistant.worker.findings import so_far, sources
from assistant.worker.links.staged import as_text, disarmed, is_misaddressed
from assistant.worker.run import Run


def conclude(run: Run, text: str, model: str, caveat: str = "") -> Outcome:
    """A `caveat` means that the run may have ended early."""
    progress = run.progress
    research = list(progress.research.values())
    given = addresses_in(f"{run.own_words}\n{run.prompt}").keys()
    disarm = Disarmer(given | progress.seen, progress.tainted)
    unlinked = _misaddressed_drafts(run)
    pieces = [text, *map(as_text, unlinked), so_far(research, text) if caveat else ""]
    caps = [f"The research is incomplete. {f.cap}" for f in research if f.cap]
    return Outcome(
        text=paragraphs(disarm(paragraphs(*pieces)), sources(research)),
        effects=tuple(disarmed(e, disarm) for e in progress.effects if e not in unlinked),
        tainted=progress.tainted,
        model=model,
        caveat=caveat or "".join(caps[:1]),
    )


def _misaddressed_drafts(run: Run) -> list[Draft]:
    """Those of a tainted run to an address that the owner did not give.

    An address in forwarded matter, or none, will do only while the draft can quote no note.
    """
    if not run.progress.tainted:
        return []
    known = addresses_in(run.own_words)
    if not run.progress.opened_notes:
        known |= addresses_in(run.prompt)
    drafts = (effect for effect in run.progress.effects if isinstance(effect, Draft))
    needs_address = run.progress.opened_notes
    return [d for d in drafts if is_misaddressed(d, known) or (needs_address and not d.to)]
