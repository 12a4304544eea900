"""A signature that nothing announces: a name, what its bearer is, and how to reach them.

Somebody else's card looks the same and is part of the request, so the name decides.
"""

import re
from dataclasses import dataclass

from mail.addresses import Address

_CONTACT = re.compile(
    r"""<(?:https?|mailto|tel):[^\s<>]*+> | (?<!\S)\S{0,64}@\w\S*+ | (?:https?://|www\.)\S++
      | (?<!\S)[a-z][a-z0-9-]++(?:\.[a-z]{2,}+)++(?:/\S*+)?(?![^\s<])
      | (?<![\w.-])(?!\d{1,4}([./-])\d\d?\1\d{2,4}\b)[+(]?\d(?:[ ()/.-]{0,3}\d){6,}+""",
    re.VERBOSE,
)
_BUSINESS = re.compile(
    r"""\b(?: g?GmbH|AG|UG|KG|GbR|Ltd|Limited|LL[CP]|Inc|Corp|plc|CEO|C[TFO]O|VP|HR[AB]|VAT )\b
      | \b(?:e\.\ ?V|S\.A|B\.V)\.
      | (?i: manager|engineer|director|\bhead\ of|founder|consultant|designer|developer|officer
           | architect|analyst|\blead\b|professor|universit|institut|department|registered
           | leiter|leitung|geschäftsführ|berater|referent|ingenieur|entwickler|abteilung
           | inhaber|vorstand|amtsgericht|register|\bsitz\b|\bust\b|pronouns|\bs?he/h[ei][rm] )""",
    re.VERBOSE,
)
_POSTCODE = re.compile(r"\b\d{4,5} [A-ZÄÖÜ]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b")
_SMALL_PRINT = re.compile(
    r"""(?=.*\b(?:this|diese[rs]?)\ (?:e-?mail|mail|message|nachricht)\b)
        .*(?:confidential|privileged|intended|environment|vertraulich|adressat|umwelt)
      | .*(?:before\ (?:you\ )?print|bevor\ sie\ .{0,30}drucken|\bregistered\ (?:in|office)\b)
      | ["“„].*["”“](?:\ [-–—]\ .{1,40})?$""",
    re.IGNORECASE | re.VERBOSE,
)
_SPEECH = re.compile(r"^(?:P\.?\ ?S\b|[a-zäöü]+ |[-*•] |\d+[.)] )|[?!]")
_SEPARATOR = re.compile(r"[|·•]| [-–—/] ")
_RULE = re.compile(r"[-_=—*~]{2,}")
_TITLES = re.compile(r"\b(?:(?:dr|prof|dipl|ing|med|mag|rer|nat|mr|mr?s|\w)\.|phd\b|mba\b)-?", re.I)
_PARTICLES = {"of", "and", "at", "for", "the", "von", "van", "de", "der", "und", "für", "am", "im"}
# Words above a card that lead into it, and words that may only be about it.
_LEADS_IN = re.compile(
    r"(?::|\b(?:to|for|at|with|für|nach|lautet))$|\b(?:below|following|folgende\w?|unten)\b", re.I
)
_MAY_MEAN_OWN = re.compile(r"add?ress|anschrift|signatur|[ck]onta[ck]t|details|daten", re.I)
_MAY_MEAN_OTHER = re.compile(
    r"\b(?:call|ring|phone|e?-?mail|write|send|ask|meet|invite|visit|save|th[ie]se?|h[ei][rm]|them"
    r"|dies\w*|ih[nmr])\b|ruf|schreib|schick|send|frag|speicher|treff",
    re.IGNORECASE,
)
_LONGEST_LINE = 400
LONGEST_CARD = 50


@dataclass(frozen=True)
class Card:
    end: int
    is_doubtful: bool = False


def card_at(lines: list[str], at: int, sender: Address, *, after_closing: bool) -> Card | None:
    """The signature that begins in this line, if one does. `lines` are stripped."""
    above = "\n".join(lines[max(0, at - LONGEST_CARD) : at]).strip()[-_LONGEST_LINE:]
    is_ruled = bool(_RULE.fullmatch(lines[at]))
    top = next((each for each in range(at + is_ruled, len(lines)) if lines[each]), None)
    if top is None or not lines[at] or len(lines[top]) > _LONGEST_LINE:
        return None
    if not after_closing and _LEADS_IN.search(above.rpartition("\n")[2]):
        return None
    end = _end(lines, top)
    card = [line.strip("*_") for line in lines[top:end] if line]
    if not card:
        return None
    text = "\n".join(card)
    has_contact, is_business = bool(_CONTACT.search(text)), bool(_BUSINESS.search(text))
    if not (has_contact or is_business or _POSTCODE.search(text)):
        return None
    is_set_off = is_ruled or not at or not lines[at - 1]
    is_own = _bears_name(card[0], sender) or (
        bool(above) and _is_firm(card[0]) and any(_bears_name(each, sender) for each in card[1:3])
    )
    if after_closing:
        return Card(end) if is_own or _is_person(card[0]) else None
    if is_own and (is_set_off or (has_contact and len(card) > 2)):
        is_mere_address = not (has_contact or is_business)
        return Card(end, is_mere_address or bool(_MAY_MEAN_OWN.search(above)))
    if not (is_set_off and above and has_contact and _is_person(card[0])):
        return None
    if sender.address in re.findall(r"[\w.+-]+@[\w.-]*\w", text.lower()):
        return Card(end, bool(_MAY_MEAN_OWN.search(above)))
    is_meant = (
        _MAY_MEAN_OWN.search(above)
        or _MAY_MEAN_OTHER.search(above)
        or _words(above) & _words(_name_in(card[0]))
    )
    is_nameless = len(_words(sender.name)) < 2
    return Card(end, True) if is_nameless and len(card) > 2 and not is_meant else None


def _end(lines: list[str], top: int) -> int:
    """Below the last line that can belong to a card. What follows may have been typed there."""
    end = at = top
    while at < len(lines):
        stop = next((each for each in range(at, len(lines)) if not lines[each]), len(lines))
        paragraph = lines[at:stop]
        if at > top and _SMALL_PRINT.match(" ".join(paragraph)[: 4 * _LONGEST_LINE]):
            end = stop
        elif paragraph:
            # Anything but speech may stand in one paragraph with a name and a number: a motto, say.
            is_loose = at == top and any(map(_is_contact, paragraph))
            for end, line in enumerate(paragraph, at):
                if not (_is_contact(line) or _is_label(line, is_loose)):
                    return end
            end = stop
        at = stop + 1
    return end


def _is_contact(line: str) -> bool:
    """Whether it holds a number or an address, and apart from that only labels such as "Tel:"."""
    if len(line) > _LONGEST_LINE or not _CONTACT.search(line) or re.match(r"P\.?S\b|[-*] ", line):
        return False
    parts = [part.strip(" *:") for part in _SEPARATOR.split(_CONTACT.sub("|", line))]
    return all(_is_label(p) or (len(p.split()) <= 2 and ":" not in p) for p in parts)


def _is_label(line: str, is_loose: bool = False) -> bool:
    if len(line) > _LONGEST_LINE or _SPEECH.search(line):
        return False
    is_business = bool(_BUSINESS.search(line))
    if ":" in line and not (is_business or _POSTCODE.search(line)):
        return False
    words = [word for word in re.findall(r"[^\W\d_][\w'’-]*", line) if word not in _PARTICLES]
    small = sum(word[0].islower() for word in words)
    return is_loose or not small or (is_business and small <= max(2, len(words) // 3))


def _bears_name(line: str, sender: Address) -> bool:
    """ "Dr. Anna M. Berg, Head of Sales" does for Anna Berg, but "Call Anna Berg" does not."""
    names = _words(sender.name) or _words(sender.address.partition("@")[0])
    name = _name_in(line)
    if not (words := _words(name)):
        return False
    goes_on = _words(name.split()[0]) <= names <= words and _is_person(line)
    return words <= names or goes_on


def _is_person(line: str) -> bool:
    words = [word for word in _name_in(line).split() if word not in _PARTICLES]
    return 0 < len(words) <= 3 and all(
        re.fullmatch(r"\w[^\d:]*", w) and w[0].isupper() for w in words
    )


def _is_firm(line: str) -> bool:
    return bool(_BUSINESS.search(line)) and _is_label(line) and ":" not in line


def _name_in(line: str) -> str:
    first = re.split(r"[,(]", _SEPARATOR.split(line)[0])[0]
    return _TITLES.sub("", first).strip(" *_")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", text.lower())) - _PARTICLES
