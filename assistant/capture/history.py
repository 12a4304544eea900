"""Phrases for history."""

from assistant.capture.rule import Phrase

PHRASES: tuple[Phrase, ...] = ()
