"""From what a run said and staged to its `Outcome`.

After foreign text, every address that no tool saw is disarmed.
"""

from collections.abc import Sequence

from assistant.domain.effect import Effect
from assistant.domain.outcome import Outcome
from assistant.domain.wording import paragraphs, shorten
from assistant.effects.reports import Draft
from assistant.web.addresses import addresses_in
from assistant.web.disarming import Disarmer
from assistant.worker.findings import reached_nothing, so_far, sources
from assistant.worker.links.staged import as_text, disarmed, is_misaddressed
from assistant.worker.note_changes import Rehearsal, removals_last, without_half_moves
from assistant.worker.run import Run

_REASON_CHARACTERS = 400


def conclude(
    run: Run, text: str, model: str, caveat: str = "", refused: Sequence[str] = ()
) -> Outcome:
    """A `caveat` means that the run may have ended early. `refused` are the changes that it tried
    in vain."""
    progress = run.progress
    research = list(progress.research.values())
    given = addresses_in(f"{run.own_words}\n{run.prompt}").keys()
    disarmer = Disarmer(given | progress.seen, spares_names=not progress.opened_notes)
    disarm = disarmer if progress.tainted else str
    unlinked = _misaddressed_drafts(run)
    long_reason = progress.gave_up if len(progress.gave_up) > _REASON_CHARACTERS else ""
    pieces = [long_reason, text, *map(as_text, unlinked), so_far(research, text) if caveat else ""]
    caps = [f"The research is incomplete. {f.cap}" for f in research if f.cap]
    was_cut_short = bool(caveat or progress.gave_up)
    effects, stays = without_half_moves(run, _kept(run), was_cut_short=was_cut_short)
    is_idle = not text and all(effect.is_silence for effect in effects)
    shortfall, has_failed = _shortfall(run, refused, is_idle=is_idle)
    effects = Rehearsal(run, effects).finals(effects)
    problem = " ".join(filter(None, [disarm(shortfall), caveat or "".join(caps[:1]), stays]))
    next_step = f"Write “{run.record.id}: …” to say more, or “retry {run.record.id}”."
    return Outcome(
        text=paragraphs(disarm(paragraphs(*pieces)), sources(research)),
        effects=tuple(disarmed(e, disarm) for e in removals_last(effects) if e not in unlinked),
        tainted=progress.tainted,
        model=model,
        caveat="" if has_failed else problem,
        failure=f"{problem} {next_step}" if has_failed else "",
    )


def _kept(run: Run) -> list[Effect]:
    """A run that gives up still does what its tools promised, but leaves nothing to wait for."""
    progress = run.progress
    return [
        effect
        for place, effect in enumerate(progress.effects)
        if not (progress.gave_up and (place in progress.held or effect.is_question))
    ]


def _shortfall(run: Run, refused: Sequence[str], *, is_idle: bool) -> tuple[str, bool]:
    """What was not done, whatever the answer says, and whether the request has failed.

    Words may be the whole job, so code fails only a run that has neither words nor changes.
    """
    progress = run.progress
    if progress.gave_up:
        reason = shorten(progress.gave_up, _REASON_CHARACTERS)
        stop = "" if reason.endswith((".", "!", "?", "…")) else "."
        return reason + stop + (" What it had proposed is dropped." if progress.held else ""), True
    if refused:
        listed = shorten("; ".join(refused), _REASON_CHARACTERS)
        return f"A change could not be made ({listed}).", is_idle
    if reached_nothing(list(progress.research.values())):
        return "The research reached no page.", is_idle
    return "", False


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
