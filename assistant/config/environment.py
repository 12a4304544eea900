"""The environment that our child processes get."""

import os

# Whole names, because LANG as a prefix would let LANGSMITH_API_KEY through.
_NAMES = (
    *("PATH", "HOME", "USER", "LANG", "LANGUAGE", "TZ", "TZDIR", "TMPDIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "CLAUDE_CONFIG_DIR"),
    "HF_ENDPOINT",
)
_PREFIXES = ("LC_", "XDG_", "PYTHON", "SSL_CERT_", "HF_HUB_")


def child_environment() -> dict[str, str]:
    """What a child process needs to run and to reach the network, and no secret."""
    return {k: v for k, v in os.environ.items() if k.upper() in _NAMES or k.startswith(_PREFIXES)}
