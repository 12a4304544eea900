"""Phrases for newspaper."""

from assistant.capture.rule import Phrase

PHRASES: tuple[Phrase, ...] = ()
