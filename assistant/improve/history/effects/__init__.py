"""Effects of the history."""
