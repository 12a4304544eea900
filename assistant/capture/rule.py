"""What a phrase is made of."""

from collections.abc import Callable

from assistant.capture.values import Locale
from assistant.domain.effects import Effect

Rule = Callable[[str, tuple[str, ...], Locale], Effect | None]
"""Takes what the pattern's group matched and the nested lines. Raises Doubt rather than guess."""

Phrase = tuple[str, str, Rule]
"""A language ("" for any), a pattern that must match the whole line, and its rule."""
