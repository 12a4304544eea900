"""Local transcription, tried for real. `scripts/try-voice` runs it."""
