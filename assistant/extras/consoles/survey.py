"""What every pane is doing, for the owner and for a model. It only reads."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from assistant.domain.wording import code_block, shorten
from assistant.extras.consoles.reading import LAST_LINES, Activity, activity, last_lines
from assistant.extras.consoles.tmux import Gone, Pane, Tmux

MAX_SHOWN = 30
_PAUSE_SECONDS = 1.1
"""Between the two looks. A clock on the screen that counts seconds has moved by then."""
_WIDTH = 200
_LINES = {Activity.BLOCKED: LAST_LINES, Activity.WAITING: 6, Activity.WORKING: 4, Activity.IDLE: 3}


@dataclass(frozen=True)
class View:
    pane: Pane
    activity: Activity
    lines: list[str]


def screens(tmux: Tmux, panes: list[Pane]) -> dict[Pane, str]:
    """Without the panes that close meanwhile."""
    found = {}
    for pane in panes:
        with suppress(Gone):
            found[pane] = tmux.screen(pane)
    return found


def survey(tmux: Tmux) -> list[View]:
    """Blocked panes come first."""
    if not (before := screens(tmux, tmux.panes())):
        return []
    time.sleep(_PAUSE_SECONDS)
    views = [
        View(pane, activity(pane, screen, has_moved=screen != before[pane]), last_lines(screen))
        for pane, screen in screens(tmux, list(before)).items()
    ]
    return sorted(views, key=lambda view: list(Activity).index(view.activity))


def show_survey(views: list[View]) -> str:
    """Markdown that is not inert yet. The heading becomes the report's name."""
    if not views:
        return "No terminal is open in tmux."
    counts = Counter(view.activity for view in views)
    parts = [f"# Terminals: {', '.join(f'{n} {state}' for state, n in counts.items())}"]
    for view in views[:MAX_SHOWN]:
        program = "ended" if view.pane.is_dead else view.pane.command
        parts.append(f"## {view.pane.name} · {view.activity} · {program}")
        parts.append(show_lines(view.lines[-_LINES[view.activity] :]))
    if len(views) > MAX_SHOWN:
        parts.append(f"The other {len(views) - MAX_SHOWN} are left out.")
    return "\n\n".join(parts)


def show_lines(lines: list[str]) -> str:
    text = "\n".join(shorten(line, _WIDTH) for line in lines)
    return code_block(text) if lines else "Its screen is empty."
