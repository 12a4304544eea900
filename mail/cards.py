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
           | senior|freelance|writer|editor|teacher|coach|specialist|coordinator|president
           | sales|marketing|einkauf|vertrieb|redakt|lehrer|mitarbeiter|freiberuf
           | leiter|leitung|geschäftsführ|berater|referent|ingenieur|entwickler|abteilung
           | inhaber|vorstand|amtsgericht|register|\bsitz\b|\bust\b|pronouns|\bs?he/h[ei][rm] )""",
    re.VERBOSE,
)
_POSTCODE = re.compile(r"\b\d{4,5} [A-ZÄÖÜ]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b")
_SMALL_PRINT = re.compile(
    r"""(?=.*\b(?:this|diese[rs]?)\ (?:e-?mail|mail|message|nachricht)\b)
        .*(?:confidential|privileged|intended|environment|vertraulich|adressat|umwelt)
      | .*(?:before\ (?:you\ )?print|bevor\ sie\ .{0,30}drucken|\bregistered\ (?:in|office)\b)
      | (?=.{100}).*(?:confiden[tc]i|vertraulich|vertrouwelijk|riservat)
      | ["“„].*["”“](?:\ [-–—]\ .{1,40})?$""",
    re.IGNORECASE | re.VERBOSE,
)
_SPEECH = re.compile(r"^(?:P\.?\ ?S\b|[a-zäöü]+ |[-*•] |\d+[.)] )|[?!]")
_INVITATION = re.compile(r"(?:follow|find) (?:us|me) |folgen? (?:sie )?uns ", re.IGNORECASE)
_LINK_OR_ACCOUNT = re.compile(r"https?://[^\s/]++/\S+|\bIBAN\b.*")
_SEPARATOR = re.compile(r"[|·•]| [-–—/] ")
_RULE = re.compile(r"[-_=—*~]{2,}|[–—]")
_TITLES = re.compile(r"\b(?:(?:dr|prof|dipl|ing|med|mag|rer|nat|mr|mr?s|\w)\.|phd\b|mba\b)-?", re.I)
_PARTICLES = {"of", "and", "at", "for", "the", "von", "van", "de", "der", "und", "für", "am", "im"}
# Words above a card that lead into it, and words that may only be about it.
_LEADS_IN = re.compile(
    r"(?::|\b(?:to|for|at|with|für|nach|lautet))$|\b(?:below|following|folgende\w?|unten)\b", re.I
)
_MAY_MEAN_OWN = re.compile(
    r"add?ress|anschrift|signatur|[ck]onta[ck]t|details|daten|num[bm]er|business card|visitenkarte",
    re.IGNORECASE,
)
_MAY_MEAN_OTHER = re.compile(
    r"\b(?:call|ring|phone|e?-?mail|write|send|ask|meet|invite|visit|save|th[ie]se?|h[ei][rm]|them"
    r"|s?he|remember|directions|dies\w*|ih[nmr])\b"
    r"|ruf|schreib|schick|send|frag|speicher|treff|merk",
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
    if not card or not (above or len(card) > 2 or _is_full_name(card[0], sender)):
        return None
    # A link to a page and a bank account are what a request is about, so they are no evidence.
    text = _LINK_OR_ACCOUNT.sub("", "\n".join(card))
    contacts, is_business = len(_CONTACT.findall(text)), bool(_BUSINESS.search(text))
    if not (contacts or is_business or _POSTCODE.search(text)):
        return None
    if after_closing:
        return Card(end) if bears_name(card[0], sender) or _is_person(card[0]) else None
    is_set_off = is_ruled or not at or not lines[at - 1]
    if not (is_set_off or (contacts and (len(card) > 2 or _is_full_name(card[0], sender)))):
        return None
    is_firms = bool(above) and is_set_off and _is_firm(card[0])
    has_own_address = sender.address in re.findall(r"[\w.+-]+@[\w.-]*\w", text.lower())
    if any(bears_name(line, sender) for line in card[: 3 if is_firms else 1]):
        return Card(end, not (contacts or is_business) or bool(_MAY_MEAN_OWN.search(above)))
    if not (is_set_off and above and (is_firms or _is_person(card[0]))):
        return None
    if has_own_address:
        return Card(end, bool(_MAY_MEAN_OWN.search(above)))
    is_nameless = len(_words(sender.name)) < 2
    is_rich = not is_firms and len(card) > 2 and contacts + is_business > 1
    return Card(end, True) if is_nameless and is_rich and not _may_mean(above, card) else None


def _may_mean(words: str, card: list[str]) -> bool:
    names_it = _words(words) & _words(_name_in(card[0]))
    return bool(names_it or _MAY_MEAN_OWN.search(words) or _MAY_MEAN_OTHER.search(words))


def _end(lines: list[str], top: int) -> int:
    """Below the last line that can belong to a card. What follows may have been typed there."""
    end = at = top
    while at < len(lines):
        stop = next((each for each in range(at, len(lines)) if not lines[each]), len(lines))
        paragraph = lines[at:stop]
        if at > top and _SMALL_PRINT.match(" ".join(paragraph)[: 4 * _LONGEST_LINE]):
            end = stop
        elif paragraph:
            # More than labels may share the first paragraph with a number: a motto, say.
            contacts = [each for each in range(at, stop) if at == top and _is_contact(lines[each])]
            for end, line in enumerate(paragraph, at):
                is_enclosed = contacts and end < contacts[-1] and not _is_speech(line)
                if not (is_enclosed or _is_contact(line) or _is_label(line, bool(contacts))):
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


def _is_speech(line: str) -> bool:
    if len(line) > _LONGEST_LINE:
        return True
    return bool(_SPEECH.search(line)) and not (_BUSINESS.match(line) or _INVITATION.match(line))


def _is_label(line: str, is_loose: bool = False) -> bool:
    if _is_speech(line):
        return False
    is_business = bool(_BUSINESS.search(line))
    if ":" in line and not (is_business or _POSTCODE.search(line)):
        return False
    words = [word for word in re.findall(r"[^\W\d_][\w'’-]*", line) if word not in _PARTICLES]
    small = sum(word[0].islower() for word in words)
    return is_loose or not small or (is_business and small <= max(2, len(words) // 3))


def bears_name(line: str, sender: Address) -> bool:
    """For Anna Berg, "Dr. Anna M. Berg, Head of Sales" does, but "Call Anna Berg" does not."""
    names = _words(sender.name) or _words(sender.address.partition("@")[0])
    name = _name_in(line[:_LONGEST_LINE])
    if not (words := _words(name)):
        return False
    goes_on = _words(name.split()[0]) <= names <= words and _is_person(line)
    return words <= names or goes_on


def _is_full_name(line: str, sender: Address) -> bool:
    return len(_words(_name_in(line))) > 1 and bears_name(line, sender)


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
