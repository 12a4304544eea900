"""The marks that mail programs write into plain text where a picture stands."""

import re

_FILE = r"[^\[\]<>\n]{1,200}\.(?:png|jpe?g|gif|heic|webp|svg|bmp|tiff?)"
_MARK = re.compile(
    rf"""[ \t]?(?:
          (?<!\[)\[(?:image:|cid:)[^\[\]]{{0,300}}\](?![\](])
        | \[[^\[\]]{{0,200}}(?:(?:automatically\ |AI-)generated|(?:automatisch\ |KI-)generierte)
          [^\[\]]{{0,60}}\]
          # People type these too, but not on a line of their own.
        | ^(?:(?:\[(?:{_FILE}|signature_\d+)\]|<(?!\w+:){_FILE}>)[ \t]?){{1,20}}(?=$|<http)
        )(?:\s?<(?:https?|mailto|tel):[^\s<>]{{0,2000}}>)?  # where the picture links to
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def without_pictures(text: str) -> str:
    bare, count = _MARK.subn("", text)
    return re.sub(r"\n{3,}", "\n\n", bare) if count else text
