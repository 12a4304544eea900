"""What the index holds of the vault and of the ledger, and bringing that up to date."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from assistant.config.settings import Paths
from assistant.domain.effects.conversation import Control, ShowStatus
from assistant.domain.effects.finding import Find
from assistant.domain.effects.steering import ChangeMemory, Remember
from assistant.domain.errors import AssistantError
from assistant.domain.request import State
from assistant.ledger import Ledger
from assistant.recall.index import Document, Index, Kind, Signature, Source
from assistant.vault.changes import is_under
from assistant.vault.names import conflict_original
from assistant.vault.places import is_digest
from assistant.vault.store import Vault

_BATCH = 250
_ALIASES = re.compile(r"^(?:aliases|alias|title):(.*(?:\n[ \t]*- .*)*)", re.MULTILINE)
_HEADING = re.compile(r"^# (.*)", re.MULTILINE)
_HINT = re.compile(r"^> \[!(?:tip|info)\]-.*(?:\n>.*)*", re.MULTILINE)
_PROPERTIES = re.compile(r"\A\ufeff?---\s*\n(.*?)\n---", re.DOTALL)
_PROPERTY_NAME = re.compile(r"^[\w -]+:", re.MULTILINE)


def update_notes(
    index: Index, vault: Vault, paths: Paths, go_on: Callable[[], bool] = lambda: True
) -> None:
    vault.require()
    current, known = dict(scan(vault.root)), index.signatures("vault")
    if gone := known.keys() - current.keys():
        index.remove("vault", gone)
    changed = {path: each for path, each in current.items() if known.get(path) != each}
    _put(index, "vault", changed, lambda path: _note(vault, paths, path), go_on)


def update_requests(index: Index, ledger: Ledger, go_on: Callable[[], bool] = lambda: True) -> None:
    """Reads only those that have moved since the last time, however many there are."""
    id, revision = index.newest("ledger")
    if ledger.requests.revision_of(id) < revision:  # The ledger is a restored or a new one.
        index.remove("ledger", index.signatures("ledger"))
        revision = 0
    _put(index, "ledger", ledger.requests.moved_since(revision), partial(_request, ledger), go_on)


def scan(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, int]]:
    """Each note with its signature. Every search pays for this, so it is leaner than `Vault`."""
    entries = []
    with suppress(OSError), os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        name = entry.name
        if name[0] == "." or not (name.isascii() or _is_text(name)):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from scan(entry.path, f"{prefix}{name}/")
        elif name[-3:].lower() == ".md":
            try:
                status = entry.stat()
            except OSError:
                continue
            yield prefix + name, hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def searchable(paths: Paths, path: str, text: str) -> str:
    """Without the names of properties, and without the hints that our own notes start with."""
    if path in (paths.inbox, paths.todo, paths.goals, paths.memory, paths.instructions):
        text = _HINT.sub("", text)
    if properties := _PROPERTIES.match(text):
        return f"{text[properties.end() :]}\n{_PROPERTY_NAME.sub('', properties[1])}"
    return text


def _put(
    index: Index,
    source: Source,
    changed: Mapping[str, Signature],
    load: Callable[[str], Document],
    go_on: Callable[[], bool],
) -> None:
    """In order. Signatures are taken before the texts, so a change in between is seen next time."""
    rest = iter(changed.items())
    while (batch := list(islice(rest, _BATCH))) and go_on():
        index.put(source, ((load(key), signature) for key, signature in batch))


def _note(vault: Vault, paths: Paths, path: str) -> Document:
    """Status, Today and the log only repeat what is indexed elsewhere."""
    if is_digest(paths, path):
        return Document(path, "aside")
    try:
        text = vault.read(path) or ""
    except AssistantError:
        text = ""
    folder, _, name = path[:-3].rpartition("/")
    properties, heading = _PROPERTIES.match(text), _HEADING.search(text, 0, 1000)
    aliases = _ALIASES.findall(properties[1]) if properties else []
    title = " ".join([name, *aliases, heading[1] if heading else ""])
    body = f"{searchable(paths, path, text)}\n{folder}"
    return Document(path, _kind(paths, path), title, body)


def _kind(paths: Paths, path: str) -> Kind:
    aside = path == paths.inbox or is_under(path, paths.skills) or conflict_original(path)
    return "aside" if aside else "note"


def _request(ledger: Ledger, id: str) -> Document:
    record = ledger.requests.get(id)
    if record.ending or record.state in (State.QUEUED, State.RUNNING, State.SUPERSEDED):
        return Document(id, "request")
    effects = [row.effect for row in ledger.effects.of(id)]
    if effects and all(isinstance(effect, Find | Control | ShowStatus) for effect in effects):
        return Document(id, "request")
    # What was forgotten must not come back as an earlier result.
    about_memory = any(isinstance(effect, Remember | ChangeMemory) for effect in effects)
    kind: Kind = "result" if (record.answer or record.note) and not about_memory else "request"
    title = f"{record.subject} {record.text[:200]} {PurePosixPath(record.note or '').stem}"
    return Document(id, kind, title, f"{record.text}\n{record.answer}")


def _is_text(name: str) -> bool:
    """A name in another encoding can be neither stored nor linked."""
    return name == name.encode(errors="replace").decode()
