"""How the assistant's behaviour changes: its history, and the review that proposes changes."""
