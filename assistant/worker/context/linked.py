"""Notes and files that the owner's own words link or embed."""

import mimetypes

from assistant.domain.errors import AssistantError
from assistant.domain.recordings import names_recording
from assistant.domain.request import Matter
from assistant.domain.wording import show_count
from assistant.vault.links import find_links, resolve
from assistant.vault.privacy import is_private
from assistant.worker.context.attachments import Attachments
from assistant.worker.context.fence import fenced
from assistant.worker.reading import open_note, parts_of
from assistant.worker.run import Run

MAX_LINKS = 10


def notes(run: Run, attachments: Attachments) -> list[str]:
    """The notes' sections. Other files, and what cannot be read, join the attachments."""
    targets = list(dict.fromkeys(link.target for link in find_links(run.record.text)))
    if run.ledger.requests.heard(run.record.id):  # Their transcripts are attached.
        targets = [target for target in targets if not names_recording(target)]
    sections = []
    for target in targets[:MAX_LINKS]:
        try:
            sections.append(_follow(run, target, attachments))
        except AssistantError:
            attachments.unread.append(f"{target} (cannot be opened)")
    if skipped := len(targets[MAX_LINKS:]):
        attachments.unread.append(
            f"{show_count(skipped, 'further link')} (the limit is {MAX_LINKS})"
        )
    return sections


def _follow(run: Run, target: str, attachments: Attachments) -> str:
    path = resolve(run.vault, target)
    if path is None:
        attachments.unread.append(f"{target} (not in the vault)")
    elif is_private(run, path):
        attachments.unread.append(f"{target} (private)")
    elif path.lower().endswith(".md"):
        first, *further = parts_of(open_note(run, path))
        more = "\n[More with read_note, part 2.]" if further else ""
        return fenced("Linked note", f"{path}\n\n{first}{more}")
    else:
        run.taint()
        run.open_notes()
        media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        attachments.add(Matter(name=path, media_type=media_type, file=str(run.vault.path(path))))
    return ""
