"""Phrases for consoles."""

from assistant.capture.rule import Phrase

PHRASES: tuple[Phrase, ...] = ()
