"""Leading through the parts. Each is saved whole, once it works, or not at all."""

from assistant.config.home import Home
from assistant.domain.errors import AssistantError, UsageError
from assistant.setup.draft import Draft
from assistant.setup.prompts import confirm
from assistant.setup.registry import PARTS, Part, offered
from assistant.setup.terminal import tell


def guide(home: Home, only: str) -> None:
    if only and only not in PARTS:
        raise UsageError(f"Setup has no part called {only}.", fix=f"It has: {', '.join(PARTS)}.")
    failed = []
    for name in [only] if only else offered():
        part, draft = PARTS[name], Draft(home)
        tell(f"\n== {name.title()} ==\n{part.PURPOSE}")
        if not (only or _is_wanted(part, draft)):
            continue
        if _attempt(part, draft):
            draft.save()
            tell("Saved.")
        else:
            failed.append(name)
    if failed:
        raise AssistantError(
            f"Not saved: {', '.join(failed)}.", fix=f"Run `assistant setup {failed[0]}` later."
        )


def _is_wanted(part: Part, draft: Draft) -> bool:
    if present := part.present(draft):
        return confirm(f"Already set up: {present}. Change it?", default=False)
    return confirm("Set it up now?", default=True)


def _attempt(part: Part, draft: Draft) -> bool:
    while True:
        try:
            part.set_up(draft)
            return True
        except AssistantError as error:
            tell(draft.secrets.redact(f"That did not work. {error}"))
        if not confirm("Try again? Your answers are kept.", default=True):
            return False
