"""Bytes to text that any database, terminal or JSON encoder will take."""

import codecs
import re

# Mail programs label text with the smaller charset and then use the larger one.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
# Python knows these by name, but they are no charsets, and some take quadratic time.
_NO_CHARSETS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffc]")


def decode_text(content: bytes, charset: str | None) -> str:
    """An unknown charset is read as UTF-8, with replacement."""
    try:
        name = codecs.lookup(charset or "utf-8").name
        if name != "ascii" and name not in _NO_CHARSETS:
            return content.decode(_SUPERSETS.get(name, name), "replace")
    except (LookupError, ValueError):
        pass
    return content.decode("utf-8", "replace")


def printable(text: str) -> str:
    """With plain line ends, and without control characters, byte order marks or the marks that
    Apple Mail leaves where a picture stood."""
    return "\n".join(_UNPRINTABLE.sub("", text).replace("\xa0", " ").splitlines())


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
