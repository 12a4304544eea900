"""Decides which addresses in untrusted Markdown stay links. The others stay readable."""

import re

KEPT = "[\U000f0000-\U000ffffd]"
"""One character that stands in for a piece of the owner's text, which may be anything."""

# Other schemes open an app and tell it what to do. So does a mailto that brings its own words,
# which could be an order to us.
_SCHEMES = (
    "https?|s?ftps?|ssh|git|s3|wss?|imaps?|smtps?|postgres(?:ql)?|mysql|redis|mongodb|sqlite"
    "|webcal|zoommtg|zotero|message|tel|geo|doi|arxiv|isbn"
)
_HARMLESS = rf"(?:(?:{_SCHEMES}):|mailto:[^\s?&)]*+(?![?&]))"
_HAS_SCHEME = rf"(?!{_HARMLESS})(?:[/\\]{{2}}|(?:[a-z][\w+.-]*+)?(?:(?<=[\w+.-])\\?:\S|&\#|{KEPT}))"
_LOCAL = rf"(?!//|{KEPT})(?:(?!{KEPT})[^\s:&\\<>()]|&(?![#\w]+;)|\(\w*+\))++"
# As in ![](<my photo.png>). Were it taken for a tag, that would have no value to load.
SPACED_FILE = r"\(<(?!(?:script|style|svg|code|pre)\b)\w[\w ()/,.-]*\.\w+>\)"

_FLAGS = re.IGNORECASE | re.VERBOSE
_TARGET = re.compile(
    rf"""\](?= \([\s>]*+<?{_HAS_SCHEME}
             | :[\s>]*+<?(?={_HAS_SCHEME})\S{{1,2000}}+(?![ \t]++[^\s"'(]) )""",  # not a sentence
    _FLAGS,
)
_REMOTE_IMAGE = re.compile(
    rf"""(?<!!)(!++)(?=\[)
    (?! \[\[[^\[\]\n:]++\]\](?!\(|\[(?!\[))
      | \[[^\[\]\\`<\n]*+\](?:\({_LOCAL}(?:\ "[^"\n]*+")?\)|{SPACED_FILE}) )""",
    _FLAGS,
)
_SCHEME = re.compile(
    rf"""(?<![a-z0-9])(?!(?:{_SCHEMES})\\?:)([a-z0-9]++)\\?:(?=\\?/\\?/)
    | (mailto)\\?:(?=[^\s?:]*+\?)""",
    _FLAGS,
)
_JOINT = re.compile(r"\\?(:(?=\\?/)|(?<=mailto):|(?<=mailto\\):|@|(?<=www)\.|(?<=www\\)\.)", _FLAGS)


def restrict_links(text: str) -> str:
    """Leaves links to notes and to web and mail addresses. A remote image becomes a link."""
    text = _TARGET.sub(r"]\\", _REMOTE_IMAGE.sub(_without_image, text))
    return _SCHEME.sub(r"\1\2[:]", text)


def without_links(text: str) -> str:
    """Breaks web and mail addresses too, which Obsidian links even in plain text."""
    return _JOINT.sub(r"[\1]", re.sub(r"\](?=\()", r"]\\", re.sub(r"\[([:@.])\]", r"\1", text)))


def _without_image(found: re.Match[str]) -> str:
    """Marks that end a word are part of the sentence, and stay."""
    text, start = found.string, found.start()
    if not start or text[start - 1].isspace() or text[start - 1] in "[(|*>":
        return ""
    return found[0] + (" " if text.startswith("[^", found.end()) else "\\")
