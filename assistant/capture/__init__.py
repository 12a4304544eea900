"""Requests that a rule can answer, in English and German. Pure functions; `now` is passed in."""

from assistant.capture.jots import is_jot
from assistant.capture.phrases import capture, follow_up, heads_list
from assistant.capture.rule import Unclear
from assistant.capture.todos import jotted_todos

__all__ = ["Unclear", "capture", "follow_up", "heads_list", "is_jot", "jotted_todos"]
