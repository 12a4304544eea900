"""Keeping secrets out of commits, from which they could not be taken back once pushed."""

import re

from assistant.config.secrets import Secrets

# Only shapes that prose does not have. A false alarm would stop a note's history.
_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|\b(?:sk|glpat|xox[abeprs]|xapp)-(?=[\w-]{0,200}\d)[\w-]{20,}"
    r"|\b(?:gh[opsur]_|github_pat_|[sr]k_live_|hf_)[A-Za-z0-9]{20}\w*"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\bAIza[\w-]{35}"
    r"|\d{8,12}:AA[\w-]{33}"  # a Telegram bot
    r"|(?<=://)[^\s/:@]{1,100}:[^\s/@]{6,200}(?=@)"
    r"|(?i:(?:password|passwort|secret|token|api[ _-]?key)[\"']? ?[:=] ?[\"'`]?)"
    r"(?=\S{0,100}\d)(?=\S{0,100}[A-Za-z])[^\s<>\[\]{}]{10,}"
)


def without_secrets(text: str, secrets: Secrets) -> str:
    return _SHAPES.sub("[secret]", secrets.redact(text))


def line_with_secret(text: str, secrets: Secrets) -> int | None:
    """The number of the first line that holds one, counted from 1."""
    pairs = zip(text.split("\n"), without_secrets(text, secrets).split("\n"), strict=False)
    return next((n for n, (line, clean) in enumerate(pairs, 1) if line != clean), None)
