"""Claude Code as a runtime: `claude -p` thinks, and our own loop still runs every tool."""
