"""Decides which addresses in untrusted Markdown stay links. The others stay readable."""

import re
from collections.abc import Callable

LinkAllowed = Callable[[str], bool]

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
_ADDRESS = re.compile(
    rf"""
      (?<!\\)\[(?P<label>[^\[\]`\\\n]*+)\]\((?P<target>{_TARGET})\)
    | (?:https?://|mailto\\?:|www\\?\.)[^\s<]*+
    | (?<![\w.+\\-])[\w.+\\-]++@[^\s<]++
    """,
    re.IGNORECASE | re.VERBOSE,
)
_JOINT = re.compile(rf"(?::(?=//)|mailto\\?:|www(?=\\?\.)|@)(?!{BREAK})", re.IGNORECASE)
_PUNCTUATION = ".,;:!?*_~'\"”’`|)]>"


def restrict_links(text: str, link_allowed: LinkAllowed | None) -> str:
    """Leaves links to notes and to allowed web and mail addresses. Breaks other links, and HTML."""
    text = _OTHER_SCHEME.sub(":" + BREAK, text)
    text = _restrict_markup(text, link_allowed)
    if link_allowed is None:
        return text
    # Breaking a bare address can spoil the target of a link around it, so look at those again.
    return _restrict_markup(_restrict_bare(text, link_allowed), link_allowed)


def _restrict_markup(text: str, link_allowed: LinkAllowed | None) -> str:
    def sign(found: re.Match[str], keep: bool) -> str:
        return found[0] if keep else found[0] + BREAK

    def inline_link(found: re.Match[str]) -> str:
        return sign(found, found[1] is not None and _may_open(found[1], link_allowed))

    def definition(found: re.Match[str]) -> str:
        target, following = found.groups()
        if not 0 < len(target) < _LONGEST or target.startswith("<"):
            return sign(found, False)
        is_sentence = following not in ("", '"', "'", "(")  # As in a footnote.
        return sign(found, is_sentence or _may_open(target, link_allowed))

    def angle(found: re.Match[str]) -> str:
        if found.string.startswith(BREAK, found.end()):
            return found[0]
        return sign(found, bool(found[1]) and _may_open(_with_scheme(found[1]), link_allowed))

    return _DEFINITION.sub(definition, _INLINE_LINK.sub(inline_link, _ANGLE.sub(angle, text)))


def _restrict_bare(text: str, link_allowed: LinkAllowed) -> str:
    """Obsidian links addresses that stand in plain text, up to the next space."""

    def address(found: re.Match[str]) -> str:
        if found["target"] is not None:
            return f"[{_restrict_bare(found['label'], link_allowed)}]({found['target']})"
        if _may_open(_with_scheme(_without_punctuation(found[0])), link_allowed):
            return found[0]
        return _JOINT.sub(rf"\g<0>{BREAK}", found[0])

    return _ADDRESS.sub(address, text)


def _may_open(target: str, link_allowed: LinkAllowed | None) -> bool:
    if BREAK in target:
        return False
    if _WEB.match(target):
        return link_allowed is None or link_allowed(target)
    return bool(_LOCAL.fullmatch(target)) and not (link_allowed and _JOINT.search(target))


def _with_scheme(address: str) -> str:
    if _WEB.match(address):
        return address
    return ("http://" if address.lower().startswith("www") else "mailto:") + address


def _without_punctuation(address: str) -> str:
    """Drops what belongs to the sentence, but not the bracket that ends /wiki/Mercury_(planet)."""
    core = address.rstrip(_PUNCTUATION)
    closes = core.count("(") > core.count(")") and address.startswith(")", len(core))
    return core + ")" if closes else core
