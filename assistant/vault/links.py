"""Finding, resolving and writing links to notes and attachments."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.domain.request import names_recording
from assistant.vault.blocks import read_blocks
from assistant.vault.inert import inert_line
from assistant.vault.lines import split_lines
from assistant.vault.names import folded
from assistant.vault.store import Vault

_LINK_OR_CODE = regex(
    r"""
      \\. | ``(?>[^`]|`(?!`))*+`` | `[^`]*+`
    | (?P<embed>!)?
      (?: \[\[(?P<wiki>[^\[\]]++)\]\]
        | \[[^\[\]]*+\]\(\ *+
          (?: <(?P<spaced>[^<>]++)> | (?P<path>(?>[^\s()]|\([^\s()]*+\))++) )
          (?:\ ++"[^"]*+")?\ *+\) )
    """,
    re.VERBOSE,
)
REMOTE = regex(r"[A-Za-z][\w+.-]*:|//")
_ADDRESS = regex(r"https?://", re.IGNORECASE)
_EMBEDS = regex(r"(?>\s*+!\[(?:\[[^\[\]]++\]\]|[^\[\]]*+\]\((?>[^()]|\([^()]*+\))++\)))++\s*+")
WIKILINK = regex(r"\[\[([^\[\]|]{1,300}?)(?:\\?\|([^\[\]]{1,300}))?\]\]")
LINK_OR_EMBED = regex(f"!?{WIKILINK.pattern}")
"""Outside the vault, an embed is shown as a link."""


@frozen(slots=True)
class Link:
    target: str
    """The name or path, without heading, block or alias."""
    embed: bool


def find_links(text: str) -> list[Link]:
    """Each wikilink and local Markdown link once, in order, outside code and comments."""
    links = []
    for block in read_blocks(split_lines(text)):
        for found in _LINK_OR_CODE.finditer("" if block.kind == "fence" else block.text):
            path = found["spaced"] or found["path"] or ""
            target = _note_part(found["wiki"] or ("" if REMOTE.match(path) else unquote(path)))
            if target:
                links.append(Link(target, bool(found["embed"])))
    return list(dict.fromkeys(links))


def is_only_embeds(text: str) -> bool:
    return _EMBEDS.fullmatch(text) is not None


def embedded_recordings(text: str) -> list[str]:
    links = find_links(text) if "![" in text else []
    return [link.target for link in links if link.embed and names_recording(link.target)]


def without_recordings(text: str) -> str:
    return _LINK_OR_CODE.sub(lambda m: "" if embedded_recordings(m[0]) else m[0], text).strip()


def resolve_link(vault: Vault, target: str) -> str | None:
    """The file that a link means: that very path, else the shallowest one that ends in it."""
    return next(iter(_ending_in(vault, _path_in(target))), None)


def notes_named(vault: Vault, name: str) -> list[str]:
    """All that a name may mean, where a guess could change the wrong note.

    A whole path means one file. A bare name is no path, even if a note at the top has it.
    """
    path = _path_in(name)
    note = path if path.lower().endswith(".md") else f"{path}.md"
    is_path = "/" in name or note == path
    with suppress(AssistantError):
        if is_path and vault.path(note).is_file() and note in vault.beside(note):
            return [note]
    files = _ending_in(vault, path)
    notes = [rel for rel in files if rel.lower().endswith(".md")]
    whole = [rel for rel in notes if is_path and folded(rel) == folded(note)]
    return whole or notes or files[:1]


def _path_in(target: str) -> str:
    name = _note_part(target.strip().removeprefix("![[").removeprefix("[[").removesuffix("]]"))
    return posixpath.normpath(name).lstrip("/")


def _ending_in(vault: Vault, path: str) -> list[str]:
    def remoteness(rel: str) -> tuple[int, bool, bool]:
        return rel.count("/"), not rel.endswith(".md"), path not in rel

    wanted = (f"/{folded(path)}.md", f"/{folded(path)}")
    matches = (rel for rel in vault.files() if f"/{folded(rel)}".endswith(wanted))
    return sorted(matches, key=remoteness)


def is_clipping(rel: str, properties: Mapping[str, object]) -> bool:
    """Whether the note came from the Web Clipper, and so holds a stranger's words."""
    sources = _values(properties, "source") + _values(properties, "url")
    tags = re.findall(r"[\w-]+", " ".join(_values(properties, "tags")))
    labels = {label.casefold() for label in [*tags, *rel.split("/")[:-1]]}
    return any(map(_ADDRESS.search, sources)) or bool(labels & {"clippings", "clipping"})


def wikilink(path: str, label: str | None = None) -> str:
    """A link to the note at `path`. The label may be anyone's text."""
    target = path.removesuffix(".md")
    shown = inert_line((label or "").translate(str.maketrans("[]|", "()/")))
    return f"[[{target}|{shown}]]" if shown and shown != target else f"[[{target}]]"


def label_of(link: re.Match[str]) -> str:
    """What stands for a WIKILINK where it cannot be followed."""
    return link[2] or link[1].rpartition("/")[2]


def open_url(vault_name: str, path: str) -> str:
    """Opens the note in the Obsidian app, from a mail or a ping."""
    note = quote(path.removesuffix(".md"), safe="")
    return f"obsidian://open?vault={quote(vault_name, safe='')}&file={note}"


def mailto_url(to: str, subject: str, body: str = "", thread: Sequence[str] = ()) -> str:
    """Opens a filled-in mail in the owner's mail app. No part can add a field."""
    lines = "\r\n".join(body.splitlines())
    query = f"subject={quote(' '.join(subject.split()), safe='')}&body={quote(lines, safe='')}"
    ids = {"In-Reply-To": thread[-1], "References": " ".join(thread)} if thread else {}
    cited = "".join(f"&{name}={quote(value, safe='')}" for name, value in ids.items())
    return f"mailto:{quote(to, safe='@,')}?{query.removesuffix('&body=')}{cited}"


def _values(properties: Mapping[str, object], key: str) -> list[str]:
    value = properties.get(key)
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def _note_part(target: str) -> str:
    return re.split(r"\\?\||#", target, maxsplit=1)[0].strip()
