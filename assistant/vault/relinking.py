"""Works out how links must read so that they keep their targets when notes move.

It reads the whole vault, so the daemon runs it in a subprocess, a part at a time.
"""

import json
import posixpath
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt

from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.vault.lines import BOM, split_lines
from assistant.vault.links import REMOTE
from assistant.vault.names import folded
from assistant.vault.properties import properties_end
from assistant.vault.store import UnreadableNote, Vault

_PART_SECONDS, _PART_NOTES, _PART_CHARACTERS = 1.5, 200, 500_000
_LINKING = (".md", ".canvas")

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_LINK = r"""
      \\. | \[\[\ *+(?P<wiki>[^\[\]|\#\n]*?[^\[\]|\#\s\\])\ *+(?=\#|\\?\||\]\])[^\[\]\n]*+\]\]
    | (?: \]\( | ^[ >]*+\[(?!\^)[^\[\]\n]++\]: ) [ \t]*+
      (?: <(?P<angled>[^<>\#\n]++) | (?P<plain>(?>\\[()]|[^\s()<\#]|\([^\s()]*+\))++) )
"""
_CODE = r"""
    (?P<ticks>`++)(?s:.+?)(?<!`)(?P=ticks)(?!`) | `++ | <(?P<tag>code|pre)\b(?s:.*?)</(?P=tag)>
"""
_IN_PROPERTIES = regex(_LINK, re.VERBOSE)
_IN_TEXT = regex(f"{_CODE} | {_LINK}", re.VERBOSE | re.MULTILINE)
_FROM_FIRST_LINK = regex(r"(?:\[\[|\][(:]).*")
_IN_CANVAS = regex(r'("(file|text)"\s*:\s*)("(?>[^"\\]|\\.)*+")')
_OPEN_SINGLE_QUOTE = regex(r"""(?:^|[-:\[,])\s*+'(?>[^'\n]|'')*+\Z""")


class Files:
    """The vault's files, and which of them a link means."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[_key(path.rpartition("/")[2])].append(path)

    def ending_in(self, target: str) -> list[str]:
        alike = self._by_name.get(_key(posixpath.basename(target)), [])
        paths = (path for path in alike if f"/{_key(path)}".endswith(f"/{_key(target)}"))
        return sorted(paths, key=lambda path: (path.count("/"), len(path), path))

    def at(self, target: str, folder: str = "") -> str | None:
        wanted = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        paths = [path for path in self.ending_in(wanted) if _key(path) == _key(wanted)]
        return min(paths, key=lambda path: wanted not in path, default=None)

    def resolve(self, target: str, folder: str) -> str | None:
        """As Obsidian does: the whole path, else the nearest file whose path ends in it."""
        if target.startswith(("./", "../", "/")):
            return self.at(target, folder)
        paths = self.ending_in(target)
        near = (path for path in paths if path.startswith(f"{folder}/"))
        return self.at(target) or next(near, None) or next(iter(paths), None)


class Relinker:
    """`files` are those after the moves. With `only_broken`, a link that leads anywhere stays."""

    def __init__(
        self, files: Iterable[str], moves: Mapping[str, str], *, only_broken: bool = False
    ) -> None:
        self._moves, self._only_broken = moves, only_broken
        self._sources = {new: old for old, new in moves.items()}
        paths = set(files)
        self._before, self._after = Files(paths - {*self._sources} | {*moves}), Files(paths)
        self._names = {_searchable(_key(posixpath.basename(p))) for p in (*moves, *self._sources)}

    def may_concern(self, path: str, text: str) -> bool:
        """A quick look, which spares most notes the parser."""
        lines = text if _is_canvas(path) else " ".join(_FROM_FIRST_LINK.findall(text))
        searched = f"{_searchable(lines)} {_searchable(unquote(lines)) if '%' in lines else ''}"
        is_escaped = _is_canvas(path) and "\\u" in text
        return path in self._sources or is_escaped or any(name in searched for name in self._names)

    def mended(self, path: str, text: str) -> str:
        """`path` is where the note is after the moves."""
        if _is_canvas(path):
            return _IN_CANVAS.sub(lambda found: self._in_canvas(path, found), text)
        lines = split_lines(text)
        head = properties_end(lines)
        tokens = _BLOCKS.parse("\n" * head + "".join(lines[head:]))
        spans = [(token.type, token.map[0], token.map[1]) for token in tokens if token.map]
        code = {start for kind, start, _ in spans if kind in ("fence", "code_block")}
        cuts = sorted({head, len(lines), *(line for span in spans for line in span[1:])})
        pieces = [self._sub(_IN_PROPERTIES, path, line) for line in lines[:head]]
        for start, end in pairwise(cuts):
            block = "".join(lines[start:end])
            pieces.append(block if start in code else self._sub(_IN_TEXT, path, block))
        return BOM * text.startswith(BOM) + "".join(pieces)

    def _in_canvas(self, path: str, found: re.Match[str]) -> str:
        try:
            old = json.loads(found[3])
        except ValueError:
            return found[0]
        new = self._moves.get(old, old) if found[2] == "file" else self.mended(f"{path}.md", old)
        return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

    def _sub(self, pattern: re.Pattern[str], path: str, text: str) -> str:
        def respelled(found: re.Match[str]) -> str:
            if not (style := next((s for s in ("wiki", "angled", "plain") if found[s]), None)):
                return found[0]
            start, end = found.span(style)
            is_quoted = pattern is _IN_PROPERTIES and _OPEN_SINGLE_QUOTE.search(text, 0, start)
            written = found[style].replace("''", "'") if is_quoted else found[style]
            target = written if style == "wiki" else unquote(re.sub(r"\\([()])", r"\1", written))
            if REMOTE.match(target) and style != "wiki":
                return found[0]
            if (new := self._target(path, target, is_markdown=style != "wiki")) == target:
                return found[0]
            if style == "plain" or (style == "angled" and target != written):
                new = _encoded(new, like=written)
            new = new.replace("'", "''") if is_quoted else new
            return text[found.start() : start] + new + text[end : found.end()]

        return pattern.sub(respelled, text)

    def _target(self, path: str, target: str, *, is_markdown: bool) -> str:
        """The same if it still leads where it did, and otherwise a new one in its style."""
        before, after = self._before, self._after
        was_in, folder = posixpath.dirname(self._sources.get(path, path)), posixpath.dirname(path)
        may_be_relative = target.startswith(("./", "../")) or (is_markdown and target[0] != "/")
        relative = before.at(target, was_in) if may_be_relative else None
        if not (was := relative or before.resolve(target, was_in)):
            return target
        wanted = self._moves.get(was, was)
        found = after.at(target, folder) if may_be_relative else None
        found = found if relative else found or after.resolve(target, folder)
        rivals = 0 if relative else len(after.ending_in(target)) - 1
        is_clear = rivals < 1 or (was == wanted and rivals < len(before.ending_in(target)))
        if (found == wanted and is_clear) or (found and self._only_broken):
            return target
        name = posixpath.basename(wanted)
        if relative:
            new = posixpath.relpath(f"/{wanted}", f"/{folder}")
            needs_dot = (
                target.startswith("./") or not is_markdown or after.at(new) not in (None, wanted)
            )
            new = f"./{new}" if needs_dot and not new.startswith("../") else new
        elif "/" not in target and after.ending_in(name) == [wanted]:
            new = name
        else:
            is_shadowed = is_markdown and after.at(wanted, folder) not in (None, wanted)
            new = f"/{wanted}" if target[0] == "/" or is_shadowed else wanted
        is_bare = new.lower().endswith(".md") and not target.lower().endswith(".md")
        return new[: -len(".md")] if is_bare else new


def next_part(
    root: Path, moves: Mapping[str, str], after: str, only: Collection[str]
) -> tuple[dict[str, tuple[str, str | None]], str | None]:
    """Goes through some of the files whose paths follow `after`, and says where to go on.

    By path it gives the digest that was read and the mended text, or None if that is unreadable.
    With `only`, it mends no more than the broken links in those notes.
    """
    vault, mended, size = Vault(root), dict[str, tuple[str, str | None]](), 0
    files = vault.files()
    relinker = Relinker(files, moves, only_broken=bool(only))
    until = time.process_time() + _PART_SECONDS
    for path in (p for p in sorted(only or files) if p > after and p.lower().endswith(_LINKING)):
        if (root / path).is_symlink():
            continue
        try:
            text = vault.read(path) or ""
        except UnreadableNote:
            if relinker.may_concern(path, (root / path).read_text("utf-8", "ignore")):
                mended[path] = "", None
            continue
        if relinker.may_concern(path, text) and (new := relinker.mended(path, text)) != text:
            mended[path], size = (digest(text), new), size + len(new)
        if len(mended) >= _PART_NOTES or size > _PART_CHARACTERS or time.process_time() > until:
            return mended, path
    return mended, None


def notes_linking_to(root: Path, file: str) -> list[str]:
    """Those that would have to be mended if the file got another name."""
    vault, renamed = Vault(root), f"{file}.renamed"
    files = vault.files()
    relinker = Relinker({*files, renamed} - {file}, {file: renamed})
    texts = ((path, vault.read_or_empty(path)) for path in files if path.lower().endswith(_LINKING))
    return [
        path
        for path, text in texts
        if path != file and relinker.may_concern(path, text) and relinker.mended(path, text) != text
    ]


def _key(path: str) -> str:
    return folded(path).removesuffix(".md")


def _searchable(text: str) -> str:
    """Without the signs by which a name may have been escaped."""
    return folded(text).replace("'", "").replace("\\", "")


def _is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def _encoded(target: str, *, like: str) -> str:
    """Obsidian encodes little more than spaces, and other programs all that is not ASCII."""
    if re.search("%[89A-Fa-f]", like):
        return quote(target)
    return re.sub(r"[\s%()<>]", lambda found: quote(found[0]), target)
