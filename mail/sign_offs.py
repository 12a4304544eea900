"""What ends a passage without being part of it: a signature, a device's advert, a closing."""

import re
from typing import NamedTuple

from mail.addresses import Address
from mail.cards import LONGEST_CARD, bears_name, card_at

_DEVICE_LINE = re.compile(
    r"""(?:sent|get|gesendet|versendet|von|vom|mit|holen\ sie\ sich
          |diese\ (?:nachricht|e-mail)\ wurde)
        (?:[ /](?:from|with|via|using|my|the|a|von|mit|der|dem|meinem|meiner|über|aus)\b)*+[ ]
        (?: iphone|ipad|apple|android|samsung|galaxy|huawei|pixel|blackberry|windows|outlook
          | gmail|yahoo|aol|proton|gmx|web\.de|telekom|spark|superhuman|k-9|thunderbird|tuta
          | mail\ f[oü]r|mobile|mobiltelefon|smartphone|handy|tablet|phone(?!\ \w) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SENT = re.compile(
    r"^(?:sent|gesendet|versendet) |(?:gesendet|versendet)\.?$|outlook f[oü]r (?:ios|android|mac)",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"""Yahoo\ Mail:\ [\w ]+,\ [\w ]+,\ [\w ]+
      | (?:Envoyé|Enviado|Inviato|Verstuurd|Verzonden|Skickat|Sendt|Wysłane|Odesláno|Lähetetty)
        (?:\ \w+){0,3}\ (?:iPhone|iPad|Android|iOS|Galaxy)\S{0,6}""",
    re.VERBOSE,
)
_LINK_MARKUP = re.compile(r" ?[<(]https?://[^\s>)]*+[>)]|[\[\]]")
_CLOSING = re.compile(
    r"""(?: (?:many\ )?thanks(?:\ (?:a\ lot|again|so\ much|in\ advance))?|thank\ you|thx|cheers
          | (?:thanks\ (?:and|&)\ )?(?:(?:best|kind|warm|kindest)\ )?regards
          | best(?:\ wishes)?|all\ the\ best|(?:yours\ )?sincerely|yours|take\ care|br
          | (?:(?:danke|vielen\ dank)\ und\ )?(?:mit\ )?
            (?:(?:viele|liebe|beste|schöne|herzliche|freundliche)[nmr]?\ ){0,2}
            gr(?:ü|ue|u)(?:ß|ss)(?:en?)?
          | danke(?:\ dir|\ ?schön|\ im\ voraus)?|(?:vielen|besten|lieben)\ dank|bis\ (?:dann|bald)
          | lg|vg|mfg|bg|ciao|tsch(?:ü|ue)ss?
        )\b[,.!]?\ *""",
    re.IGNORECASE | re.VERBOSE,
)
_DISCLAIMER = re.compile(
    r"""(?:(?:confidentiality\ notice|disclaimer|(?:vertraulichkeits)?hinweis):\s)?
        (?: (?:the\ information\ (?:contained\ )?in\ )?this\ (?:e-?mail|message)\b
            .{0,120}\bconfidential\b.{0,300}\b(?:addressee|addressed|intended\ recipient)
          | diese\ (?:e-?mail|nachricht)\b.{0,120}\bvertraulich
            .{0,300}\b(?:adressat|empfänger) )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_CONTACT = re.compile(r"(?:[\w.]{1,8}:? ?)?(?:\+?[\d ()/.-]{7,}|\S+@\S+|www\.\S+|https?://\S+)")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")
_ANY_CLOSING = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,2},")
_PARTICLES = {"von", "van", "de", "der", "of", "&", "|"}
_LONGEST_LINE = 120
_LONGEST_SIGN_OFF = 8


def split_signature(passage: str) -> tuple[str, str]:
    """The passage apart from what a program appended: a "-- " block or "Sent from my …"."""
    lines = passage.split("\n")
    end = next((at for at in range(len(lines)) if _starts_signature(lines, at)), len(lines))
    while end and (not lines[end - 1].strip() or _is_device_line(lines[end - 1].strip())):
        end -= 1
    return _joined(lines[:end]), _joined(lines[end:])


class SignOff(NamedTuple):
    words: str
    signature: str
    is_doubtful: bool = False


def split_sign_off(text: str, sender: Address) -> SignOff:
    """The words apart from a closing and from a card with the sender's name."""
    lines = text.split("\n")
    bare = [line.strip() for line in lines]
    for at in range(max(0, len(lines) - LONGEST_CARD), len(lines)):
        closing = _closing_above(bare, at, is_signed=bears_name(bare[at], sender))
        if card := card_at(bare, at, sender, after_closing=closing is not None):
            start = at if closing is None else closing
            words, device = split_signature(_joined(lines[:start]))
            words, name = _split_closing(words, sender.name)
            return SignOff(
                _joined([words, "", _joined(lines[card.end :])]),
                _joined([name, device, *lines[start : card.end]]),
                card.is_doubtful,
            )
    return SignOff(*_split_closing(text, sender.name))


def _closing_above(lines: list[str], at: int, *, is_signed: bool) -> int | None:
    """In a language that we do not know, it is a few words and a comma above the sender's name."""
    above = at - 1 if at and lines[at - 1] else at - 2
    if above < 0 or (above and lines[above - 1].endswith(":")):
        return None
    is_shaped = above > 1 and not lines[above - 1] and _ANY_CLOSING.fullmatch(lines[above])
    return above if (is_shaped and is_signed) or _CLOSING.fullmatch(lines[above]) else None


def _split_closing(words: str, sender_name: str) -> tuple[str, str]:
    """The words apart from a last "Thanks, Anna", where that clearly is a closing."""
    above, _, last = words.rpartition("\n\n")
    # Only below a closing: elsewhere it may be a text that the sender asks about.
    disclaimer = last if _DISCLAIMER.match(last) else ""
    lines = (above if disclaimer else words).split("\n")
    own_names = set(re.findall(r"\w+", sender_name.lower()))
    for at in range(max(0, len(lines) - _LONGEST_SIGN_OFF), len(lines)):
        if _starts_closing(lines, at, own_names):
            return _joined(lines[:at]), _joined([*lines[at:], "", disclaimer])
    return words, ""


def _starts_signature(lines: list[str], at: int) -> bool:
    """Some programs drop the space of "-- ", but people type "--" as a divider too."""
    if lines[at] == "-- ":
        return True
    if lines[at].strip() != "--" or len(lines) - at > _LONGEST_SIGN_OFF + 4:
        return False
    below = [line.strip() for line in lines[at + 1 :] if line.strip()]
    return not below or _is_name(below[0]) or _is_device_line(below[0])


def _is_device_line(line: str) -> bool:
    line = _LINK_MARKUP.sub("", line[: 4 * _LONGEST_LINE])
    if _ADVERT.fullmatch(line):
        return True
    is_short = len(line) <= _LONGEST_LINE and not re.search(r"[?]$|: ", line)
    return is_short and bool(_DEVICE_LINE.match(line) and _SENT.search(line))


def _starts_closing(lines: list[str], at: int, own_names: set[str]) -> bool:
    line, above = lines[at].strip(), lines[at - 1].strip() if at else ""
    if not line or above.endswith(":"):
        return False
    below = [each.strip() for each in lines[at + 1 :] if each.strip()]
    stands_alone = at > 0 and not above and not below
    closing = _CLOSING.match(line)
    if not closing:
        is_named = _is_own_name(" ".join(below), own_names)
        is_signed = _closing_above(lines, at + 1, is_signed=is_named) == at
        return is_signed or (stands_alone and _is_own_name(line, own_names))
    rest = line[closing.end() :]
    if not rest or _CLOSING.fullmatch(rest):
        is_signed = _is_own_name(" ".join(below), own_names) or _is_signed(below)
        return is_signed or (at > 0 and not below)
    # "LG Anna" ends a mail, but "Best Buy" and "LG Monitor" may end a shopping list.
    is_name = "," in closing[0] or (stands_alone and not own_names)
    return (is_name and _is_signed([rest, *below])) or (_is_own_name(rest, own_names) and not below)


def _is_signed(lines: list[str]) -> bool:
    return bool(lines) and _is_name(lines[0]) and all(map(_is_contact_detail, lines[1:]))


def _is_own_name(line: str, own_names: set[str]) -> bool:
    names = set(re.findall(r"\w+", line.lower()))
    return bool(names) and names <= own_names and not _LIST_ITEM.match(line)


def _is_name(line: str) -> bool:
    is_initial = bool(re.fullmatch(r"\w\.?", line))
    return is_initial or _is_titled(line, most_words=3)


def _is_contact_detail(line: str) -> bool:
    if len(line) > _LONGEST_LINE or re.match(r"P\.?S\b", line):
        return False
    return bool(_CONTACT.fullmatch(line)) or _is_titled(line, most_words=6)


def _is_titled(line: str, most_words: int) -> bool:
    words = [word for word in line.split() if word not in _PARTICLES and not word.isdigit()]
    is_sentence = bool(re.search(r"[:?!]", line))
    return 0 < len(words) <= most_words and not is_sentence and all(w[0].isupper() for w in words)


def _joined(lines: list[str]) -> str:
    return "\n".join(line.rstrip() for line in lines).strip("\n")
