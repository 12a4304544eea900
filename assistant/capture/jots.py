"""Tells a note to self from a question or an order, by how its lines begin and end."""

import re

from assistant.capture.outline import lines_of, outline, take_heading

_LONGEST_JOT = 300

_GREETING = r"(?:(?:hi|hey|hello|hallo|ok|okay|please|pls|bitte|also|and|und)\b[,!]? ?){0,3}"

_DAY = r"(?:next \w+|tomorrow|tonight|today|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"

_QUESTIONS = (
    r"(?:what|when|where|who|why|how)(?:'?s)?|which|whose|whom|any (?:ideas?|news|tips)|anything",
    r"(?:is|are|were|does|did|should|would|could|has|was)(?:n't)?|shall|am i",
    r"(?:can|will|may|do|have|must|don't|can't) (?:i|you|we|they|there)|(?:can|will) (?:it|the|my)",
    r"wann|warum|wieso|weshalb|wer|wen|wem|wessen|wie|wieviele?|welche[mnrs]?",
    r"wo(?:her|hin|mit|für|von|zu|ran|rauf|rüber)?|ist|sind|gibt(?:'?s)?|hast|kannst|könntest",
    r"(?:kann|soll|sollte|muss|darf|habe?|bin|brauche) (?:ich|man)|(?:haben|können|sollen) wir",
    r"(?:hat|wird|war|kann|lohnt|geht|stimmt|weißt|würdest) (?:es|du|der|die|das|sich|meine?)",
)
QUESTION = "|".join(_QUESTIONS)
"""How a question opens."""

_OPENINGS = (
    QUESTION,
    r"research|compare|summari[sz]e|plan|find|search|look (?:up|into|for)|draft|translate|explain",
    r"analy[sz]e|recommend|suggest|investigate|brainstorm|calculate|convert|define|describe|list",
    r"rewrite|proofread|outline|generate|estimate|evaluate|monitor|forget|remind|figure out",
    r"(?:check|see|watch) (?:if|whether)|(?:write|make|create) an? (?:\w+ )?(?:summary|report|"
    r"list|plan|poem|e-?mail|letter|draft|reply|epub|table|note)",
    r"deep dive|deal with (?:this|these)|review my|block (?:out )?time|keep (?:a calendar|track|"
    r"an eye)|listings? for|reschedule|postpone|mark .{1,80} (?:as )?done|tl;?dr",
    r"(?:every|each) \w+,? (?:\w+ ){0,3}(?:make|send|summari[sz]e|check|give|tell|find)",
    r"(?:undo|retry) \w+$",  # with a mistyped id
    r"\w+ (?:me|us|mir|mich|uns)|i (?:wonder|want to know|need to know|want you|need you)",
    r"recherchiere?|vergleiche?|fasse?|plane|finde|suche?|entwirf|übersetze?|erkläre?|analysiere?",
    r"empfiehl|schlage?|berechne|beschreibe?|erstelle?|formuliere?|schreibe?|prüfe?|beobachte",
    r"vergiss|verschiebe?|zeige?|sage?|erinnere?|kümmere? dich",
    # Orders about what the assistant keeps
    r"(?:delete|remove|cancel|clear|change|move|rename|set|lösche?|entferne?|ändere?|stelle?)"
    r" (?:.{0,80} )?(?:reminders?|to-?dos?|routines?|events?|an alarm|a timer|erinnerung|wecker)",
    r"(?:delete|remove|lösche?) .{0,80}\b(?:appointment|meeting|termin)|(?:tick|cross) off",
    rf"(?:move|push|shift) .{{1,80}} to {_DAY}|(?:add|schedule|delete|remove) .{{1,80}} {_DAY}",
    r"(?:done|erledigt) ?:.*|digest (?:at|um) \d.*|quiet (?:from|until) \d.*",
    # Answers
    r"(?:help|hilfe|yes|no|ja|nein|ok|okay|go ahead|thanks|thank you|danke|stop)\W*$",
)

_ANYWHERE = (
    r"\?(?![\w=&])",
    r"\b(?:ping|tell|notify|alert|remind|chase) me\b|\blet me know\b|\berinnere mich\b",
    r"\b(?:moved|postponed|rescheduled) to\b|\bverschoben\b",
    r"\b(?:recherchieren|vergleichen|zusammenfassen|übersetzen|analysieren|herausfinden)[.!]?$",
)


def is_jot(words: str) -> bool:
    """True for a plain note to self, False for a question or an order to the assistant."""
    heading, lines = take_heading(lines_of(words))
    entries = outline([heading]) + outline(lines)
    return bool(entries) and all(_is_note(entry.text) for entry in entries)


def _is_note(line: str) -> bool:
    if len(line) > _LONGEST_JOT:
        return False
    line = line.lower().replace("’", "'")
    opening = rf"{_GREETING}(?:{'|'.join(_OPENINGS)})(?![\w'-])"
    return not re.match(opening, line) and not re.search("|".join(_ANYWHERE), line)
