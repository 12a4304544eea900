"""An entry's words. What an Event has no field for goes into its description."""

import re
from html import unescape

from calendars.importing.components import LINKS, Component

_UNSEEN = re.compile(r"<(head|style|script)\b[^<>]*>[^<]*|<!--[^<>]*>", re.IGNORECASE)
_ANCHOR = re.compile(r"""<a\s[^<>]*?href=["']([^"'<>]+)["'][^<>]*>([^<]*)""", re.IGNORECASE)
_BREAK = re.compile(r"<(?:br|/p|/div|/li|/tr|/h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_ADDRESS = re.compile(
    r"(?:https?|webcals?|mailto|tel|sips?|xmpp|facetime|skype|zoommtg|zoomus|msteams):\S"
    r"|[\w-]+(?:\.[\w-]+)+(?:[/?]|$)",
    re.IGNORECASE,
)


def description_of(component: Component, *remarks: str) -> str:
    text = component.text("DESCRIPTION") or _without_markup(component.text("X-ALT-DESC"))
    given = (link.strip('<>"') for name in LINKS for link in component.texts(name))
    links = filter(_ADDRESS.match, given)
    more = dict.fromkeys([*component.texts("COMMENT"), *component.texts("CONTACT"), *links])
    said = {word.strip("<>()") for word in f"{text} {component.text('LOCATION')}".split()}
    added = "\n".join([*(each for each in more if each not in said and each != text), *remarks])
    return f"{text}\n\n{added}".strip()


def _without_markup(html: str) -> str:
    html = _ANCHOR.sub(lambda a: a[1] if a[1] == a[2] else f"{a[2]} {a[1]} ", html)
    text = unescape(_TAG.sub("", _BREAK.sub("\n", " ".join(_UNSEEN.sub("", html).split()))))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
