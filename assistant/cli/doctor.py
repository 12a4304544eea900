"""`doctor`: every configured part, tried for real."""

import logging
from collections import Counter

from assistant.config.home import Home
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.wording import show_count
from assistant.setup.terminal import spinner, tell


def doctor() -> None:
    """Check every configured part for real, and say how to mend it."""
    from assistant.checks.registry import findings

    logging.disable()  # what libraries would log is among the findings
    context = Context.open(Home.locate(), checked=False)
    levels: Counter[str] = Counter()
    with spinner("Checking"):
        for name, finding in findings(context):
            levels[finding.level] += 1
            label = f"{finding.level:<8} {name:<9} "
            tell(label + context.secrets.redact(finding.text), indent=len(label))
    print(flush=True)
    if failed := levels["FAILED"]:
        raise AssistantError(f"{show_count(failed, 'problem')} to mend.")
    warnings = f", {show_count(levels['warning'], 'warning')}" if levels["warning"] else ""
    print(f"No problems{warnings}.")
