"""Whether a mail claims to be from someone whom an errand awaits. That proves nothing yet."""

import re
import unicodedata

from assistant.base.words import UMLAUTS
from mail.addresses import Address, domain_of, fold, is_within, without_tag
from mail.headers import decode_words

_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "herr", "herrn", "frau", "the"}


def is_from(sender: Address, awaited: str) -> bool:
    """`awaited` is an address, a domain as "@example.org", or a name.

    An address or a domain is compared with the real address alone, whatever the display name says.
    """
    if awaited.startswith("@"):
        return "@" in sender.address and is_within(domain_of(sender.address), fold(awaited[1:]))
    if "@" in awaited:
        return fold(awaited) in (sender.address, without_tag(sender.address))
    shown = " ".join(word for word in decode_words(sender.name).split() if "@" not in word)
    wanted = _words(awaited) - _TITLES or _words(awaited)
    return bool(wanted) and wanted <= _words(f"{shown} {sender.address.rpartition('.')[0]}")


def search_words(awaited: str) -> set[str]:
    """For a server's search: a From header that matches holds one of them."""
    if "@" in awaited:
        return {awaited.rpartition("@")[2]}
    return {*re.findall(r"[^\W_]+", awaited.lower()), *_words(awaited)}


def _words(text: str) -> set[str]:
    """Müller and Mueller are the same, and so are José and Jose."""
    spelled = unicodedata.normalize("NFC", text).casefold().translate(UMLAUTS)
    bare = (c for c in unicodedata.normalize("NFKD", spelled) if not unicodedata.combining(c))
    return set(re.findall(r"[^\W_]+", "".join(bare)))
