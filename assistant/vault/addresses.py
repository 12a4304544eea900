"""Decides which addresses in untrusted Markdown stay links. The others stay readable."""

import re

BREAK = "\u200b"

_LONGEST = 2000
_TARGET = r"(?:[^\s()<>\\]|\([^\s()<>\\]*+\))*+"
_INLINE_LINK = re.compile(rf"""\](?=\((?:({_TARGET})(?:\)| "[^"\n]*+"\)))?)""")
_DEFINITION = re.compile(rf"\](?=:[ \t]*+([^ \t\n]{{0,{_LONGEST}}}+)[ \t]*+(.?))")
_ANGLE = re.compile(
    r"<(?:(?=((?:https?://|mailto:)[^\s<>]++|[\w.+-]++@[\w.-]++)>)|(?=[a-z/!?]|[^\s<>@]*+@))",
    re.IGNORECASE,
)
_OTHER_SCHEME = re.compile(r"(?<!\bhttp)(?<!\bhttps)(?<=[\w\\]):(?=\\?/\\?/)", re.IGNORECASE)
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LOCAL = re.compile(r"(?!\s|//)(?:[^:&\\<]|&(?![#\w]+;))*+")
_JOINT = re.compile(rf"(?::(?=//)|mailto\\?:|www(?=\\?\.)|@)(?!{BREAK})", re.IGNORECASE)


def restrict_links(text: str) -> str:
    """Leaves links to notes and to web and mail addresses. Breaks other links, and HTML."""
    text = _ANGLE.sub(_angle, _OTHER_SCHEME.sub(":" + BREAK, text))
    return _DEFINITION.sub(_definition, _INLINE_LINK.sub(_inline_link, text))


def without_links(inert: str) -> str:
    """Breaks web and mail addresses too, which Obsidian links even in plain text."""
    return restrict_links(_JOINT.sub(rf"\g<0>{BREAK}", inert))


def _inline_link(found: re.Match[str]) -> str:
    return _sign(found, keep=found[1] is not None and _may_open(found[1]))


def _definition(found: re.Match[str]) -> str:
    target, following = found.groups()
    if not 0 < len(target) < _LONGEST or target.startswith("<"):
        return _sign(found, keep=False)
    is_sentence = following not in ("", '"', "'", "(")  # As in a footnote.
    return _sign(found, keep=is_sentence or _may_open(target))


def _angle(found: re.Match[str]) -> str:
    is_broken = found.string.startswith(BREAK, found.end())
    return _sign(found, keep=is_broken or (bool(found[1]) and BREAK not in found[1]))


def _sign(found: re.Match[str], *, keep: bool) -> str:
    return found[0] if keep else found[0] + BREAK


def _may_open(target: str) -> bool:
    return BREAK not in target and bool(_WEB.match(target) or _LOCAL.fullmatch(target))
