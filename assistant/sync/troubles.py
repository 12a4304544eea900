"""Why the client does not sync, in words for the owner."""

from assistant.domain.wording import shorten

NEEDS_THE_OWNER = {
    2: "Obsidian Headless is not logged in, or lacks the vault's key."
    " Run `ob login`, and if that is not enough, `ob sync-setup` in the vault's folder.",
    3: "Obsidian Headless is not set up for this vault."
    ' Run `ob sync-setup --vault "NAME"` in the vault\'s folder.',
}


def explain_end(status: int | None, last_words: str) -> str:
    """A status of None is a hang."""
    if status in NEEDS_THE_OWNER:
        return NEEDS_THE_OWNER[status]
    said = f' after saying "{shorten(last_words, 160)}"' if last_words else ""
    if status is None:
        return f"The client made no progress{said}. Check the network."
    return f"The client ended with status {status}{said}. Run `assistant doctor`."


def explain_no_start(program: str, error: OSError) -> str:
    return (
        f"{program} cannot be started: {error.strerror}."
        " Run `npm install -g obsidian-headless`, or give its full path in sync.command."
    )
