"""Routines, the week's review, absence, and a background run's way to say nothing."""

from datetime import date

from assistant.attention.effects import SetAway
from assistant.dates.schedules import read_schedule
from assistant.dates.values import Locale
from assistant.domain.background import BACKGROUND
from assistant.domain.digest import digest
from assistant.effects.conversation import StaySilent
from assistant.ledger.routines import Routine
from assistant.routines.effects import PutRoutine
from assistant.vault.privacy import is_private
from assistant.worker.context.background import QUIET_TOOLS, week_facts
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words


def set_routine(
    run: Run,
    name: Words,
    schedule: Words,
    request: Words,
    zone: str | None = None,
    paused: bool = False,
    replace: bool = False,
) -> str:
    """Have a request run again and again. schedule: like "every Monday 8:00", or an RRULE.
    request: complete in itself. To change or stop a listed routine, use its name and replace.
    """
    read_schedule(schedule, Locale.of(run.settings, run.clock.now()), zone)
    old = next((routine for routine in _routines(run) if routine.name == name), None)
    if replace != bool(old):
        raise Refusal(f"That name is {'unknown' if replace else 'taken'}. See list_routines.")
    return run.stage(
        PutRoutine(
            name=name,
            schedule=schedule,
            request=request,
            zone=zone,
            paused=paused,
            replace=replace,
            version=digest(run.vault.read(old.path) or "") if old else "",
        )
    )


def list_routines(run: Run) -> str:
    """The owner's routines."""
    run.open_notes()
    found = [f"## {r.name}\n{r.state}, {r.schedule}\n{r.request}" for r in _routines(run)]
    return "\n\n".join(found) or "There are none."


def _routines(run: Run) -> list[Routine]:
    return [r for r in run.ledger.routines.all() if not is_private(run, r.path)]


def review_week(run: Run) -> str:
    """Facts about the past seven days: goals, stale to-dos, failures, money and pings."""
    return week_facts(run)


def set_away(run: Run, until: date | None = None) -> str:
    """Hold pings and digests until the day of the owner's return. Omit it if they are back."""
    if until and until <= run.clock.now().date():
        raise Refusal("That day is not ahead.")
    return run.stage(SetAway(until=until))


def nothing_to_report(run: Run) -> str:
    """End a routine's or watch's run without telling the owner anything."""
    if run.record.channel not in BACKGROUND:
        raise Refusal("The owner asked this, and expects an answer.")
    return run.stage(StaySilent())


TOOLS = (
    Tool(set_routine, group="routines", is_harmless=True, is_change=True),
    Tool(list_routines, group="routines", is_harmless=True),
    Tool(review_week, group="routines", is_harmless=True),
    Tool(set_away, group="routines", is_harmless=True, is_change=True),
    Tool(nothing_to_report, group=QUIET_TOOLS, is_harmless=True),
)
