"""Phrases for review."""

from assistant.capture.rule import Phrase

PHRASES: tuple[Phrase, ...] = ()
