"""Why the client does not sync, in words for the owner."""

from assistant.domain.wording import shorten

INSTALL = "npm install -g --prefix ~/.local obsidian-headless"
# `sync-setup` goes back to merging, even in a vault that kept conflicts as copies before.
_SET_UP = (
    '`ob sync-setup --vault "NAME" && ob sync-config --conflict-strategy conflict`'
    " in the vault's folder"
)
NEEDS_THE_OWNER = {
    2: "Obsidian Headless is not logged in, or lacks the vault's key."
    f" Run `ob login`, and if that is not enough, {_SET_UP}.",
    # The client looks for the vault first, so this is also what a new, logged-out one says.
    3: f"Obsidian Headless is not set up for this vault. Run `ob login`, and then {_SET_UP}.",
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
        f" Run `{INSTALL}`, or give its full path in sync.command."
    )
