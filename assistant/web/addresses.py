"""Addresses in text: whatever Obsidian, a mail app or a messenger might turn into a link."""

import re
from urllib.parse import quote

TAIL = r"""(?:[^\s<>"|`\[\]()]|\([^\s<>"|`\[\]()]*+\))*+"""
_HOST = r"[\w-]++(?:\\?\.[\w-]++)++"
ADDRESS = rf"""
      (?:(?<![a-z])[a-z]++\\?:(?:\\?/){{2}}|mailto\\?:){TAIL}
    | (?:(?<![\w.+-])[\w.+-]++\\?@|(?<![\w-])){_HOST}(?:[/?\#:@]{TAIL})?
"""
PUNCTUATION = ".,;:!?*_~'“”’»«…"

_ADDRESS = re.compile(ADDRESS, re.IGNORECASE | re.VERBOSE)
_SCHEME = re.compile(r"https?://|mailto:", re.IGNORECASE)
_AUTHORITY = re.compile(r"[^/?#]*")


def addresses_in(text: str) -> dict[str, str]:
    """As they are written, by key. One that was made unclickable earlier does not count.

    Format 1 did that with a word joiner.
    """
    words = (word for word in text.split() if "\u2060" not in word and "[.]" not in word)
    found = (match.rstrip(PUNCTUATION) for match in _ADDRESS.findall(" ".join(words)))
    return {key(address): address for address in found}


def key(address: str) -> str:
    """The same for the spellings of one address: with any scheme, case of host or last slash."""
    scheme = _SCHEME.match(address)
    rest = address[scheme.end() if scheme else 0 :].rstrip(PUNCTUATION + "/")
    return _AUTHORITY.sub(lambda host: host[0].lower(), rest, count=1)


def in_one_piece(url: str) -> str:
    """With the characters escaped that would end it in running text."""
    return re.sub(r"""[\s<>"|`\[\]()\\]""", lambda sign: quote(sign[0]), url)
