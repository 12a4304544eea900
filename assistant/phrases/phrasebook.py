"""Reads a request's lines with a list of phrases, which answer only if they know every line."""

import re
from collections.abc import Iterable
from contextlib import suppress

from assistant.dates.values import Doubt, Locale, WhichDay
from assistant.domain.effect import Effect
from assistant.phrases.intent import check_has_colon, with_colon
from assistant.phrases.outline import MAX_ENTRIES, Entry, lines_of, outline, take_heading
from assistant.phrases.rules import ANY, PLEASE, ListPhrase, Phrase, Ruling, Unclear

_MOST_IN_A_LINE = 10


class Phrasebook:
    def __init__(self, phrases: Iterable[Phrase | ListPhrase]) -> None:
        """The first that matches decides."""
        self._phrases = list(phrases)

    def read(self, words: str, locale: Locale) -> Ruling:
        try:
            return self._effects(take_heading(lines_of(words))[1], locale)
        except WhichDay as question:
            return Unclear(str(question), question.days)
        except Doubt as doubt:
            return Unclear(str(doubt))

    def _effects(self, lines: list[str], locale: Locale) -> tuple[Effect, ...] | None:
        first = outline(lines[:1])
        if first and (heading := self.heading(first[0].text)):
            phrase, rest = heading
            return phrase.rule(lines_of(rest), lines[1:], locale)
        entries = [entry for entry in outline(lines) if not entry.ticked]
        entries = [part for entry in entries for part in self._commands_in(entry, locale)]
        if not entries or not (opening := self._effect(entries[0], locale)):
            return None
        if len(entries) > MAX_ENTRIES:
            raise Doubt(f"There are more than {MAX_ENTRIES} lines. Send them in parts.")
        return (opening, *(self._further_effect(entry, locale) for entry in entries[1:]))

    def _commands_in(self, entry: Entry, locale: Locale) -> list[Entry]:
        """Semicolons part a line of nothing but phrases, if it opens with a command or ends in a
        question. Elsewhere they belong to the words, as in "todo: ask Tom; yes"."""
        parts = [Entry(part.strip()) for part in entry.text.split(";") if part.strip()]
        if entry.nested or not 1 < len(parts) <= _MOST_IN_A_LINE:
            return [entry]
        with suppress(Doubt):
            effects = [effect for part in parts if (effect := self._effect(part, locale))]
            if len(effects) == len(parts):
                first, asks = effects[0], effects[-1].is_command and entry.text.endswith("?")
                return parts if first.is_command or first.is_owners_alone or asks else [entry]
        return [entry]

    def _further_effect(self, entry: Entry, locale: Locale) -> Effect:
        if effect := self._effect(entry, locale):
            return effect
        raise Doubt(
            f"The line “{entry.text[:60]}” is no phrase. "
            "Indent it under the line that it belongs to, or send it by itself."
        )

    def _effect(self, entry: Entry, locale: Locale) -> Effect | None:
        text = with_colon(entry.text)
        for language, pattern, rule in (each for each in self._phrases if isinstance(each, tuple)):
            spoken = language == ANY or language in locale.languages
            if spoken and (found := re.fullmatch(f"{PLEASE}(?:{pattern})", text, re.IGNORECASE)):
                words = found[found.lastindex] if found.lastindex else ""
                return rule(words.strip(), entry.details, locale)
        check_has_colon(text, locale)
        return None

    def heading(self, line: str) -> tuple[ListPhrase, str] | None:
        """The list that the line opens, and the rest of the line."""
        for phrase in self._phrases:
            if isinstance(phrase, ListPhrase) and (
                found := re.match(phrase.heading, line, re.IGNORECASE)
            ):
                return phrase, line[found.end() :].strip()
        return None
