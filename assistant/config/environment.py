"""The environment that our child processes get."""

import os

_CHILD_VARIABLES = (
    *("PATH", "HOME", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "PYTHON", "SSL_CERT_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


def child_environment() -> dict[str, str]:
    """What a child process needs to run and to reach the network, and no secret."""
    return {k: v for k, v in os.environ.items() if k.upper().startswith(_CHILD_VARIABLES)}
