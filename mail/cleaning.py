"""Text that any database, terminal or JSON encoder will take."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffc]")


def printable(text: str) -> str:
    """With plain line ends, and without control characters, byte order marks or the marks that
    Apple Mail leaves where a picture stood."""
    return "\n".join(_UNPRINTABLE.sub("", text).replace("\xa0", " ").splitlines())


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
