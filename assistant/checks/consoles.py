"""Whether tmux can be reached. No screen is read."""

from collections.abc import Iterator

from assistant.checks.finding import Finding, fine, warning
from assistant.context import Context
from assistant.domain.wording import show_count
from assistant.extras.consoles.tmux import Tmux


def check(context: Context) -> Iterator[Finding]:
    if not context.settings.consoles:
        return
    if panes := Tmux(context.settings, context.secrets.redact).panes():
        yield fine(f"tmux has {show_count(len(panes), 'pane')} to look at.")
    else:
        yield warning(
            "tmux has no pane to look at.",
            fix="If one is open, check consoles.socket and consoles.sessions.",
        )
