"""Looking at the owner's terminals, and proposing a key for one."""

import asyncio

from assistant.extras.consoles.effects import Key, PressKey
from assistant.extras.consoles.keys import aim
from assistant.extras.consoles.survey import show_survey, survey
from assistant.extras.consoles.tmux import Tmux
from assistant.worker.context.fence import fenced
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words


async def survey_terminals(run: Run) -> str:
    """What each tmux pane is doing, with its last lines. To report one that stalls later, use
    add_watch with the address tmux:PANE or tmux:all, and no condition.
    """
    run.taint()
    views = await asyncio.to_thread(survey, Tmux(run.settings, run.redact))
    return fenced("The terminals", show_survey(views))


def propose_key(run: Run, pane: Words, key: Key, expected: Words) -> str:
    """Propose one key for a pane. It is pressed only once the owner approves.
    expected: the question on its screen, verbatim.
    """
    if any(isinstance(effect, PressKey) for effect in run.progress.effects):
        raise Refusal("An approval is for one key, and one is proposed already.")
    run.taint()
    target, _ = aim(Tmux(run.settings, run.redact), pane, expected)
    return run.stage(PressKey(target=target, key=key))


TOOLS = tuple(
    Tool(function, group="terminals", is_on=lambda settings: settings.consoles is not None)
    for function in (survey_terminals, propose_key)
)
