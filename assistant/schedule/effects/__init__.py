"""Effects on events and reminders."""
