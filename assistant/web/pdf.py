"""The text of a PDF, whether it was fetched or attached."""

import io
from typing import NamedTuple

from pypdf import PdfReader

from assistant.domain.wording import storable

MAX_PAGES = 100


class Pdf(NamedTuple):
    title: str
    text: str
    pages: int
    """All that it has, read or not."""


def read_pdf(data: bytes, enough: float = float("inf")) -> Pdf:
    """Stops after `enough` characters. Raises nearly anything on a damaged or locked file."""
    reader, text = PdfReader(io.BytesIO(data)), ""
    for page in reader.pages[:MAX_PAGES]:
        text += f"{page.extract_text().strip()}\n\n"
        if len(text.strip()) > enough:
            break
    title = reader.metadata.title if reader.metadata else None
    return Pdf(str(title or ""), storable(text.strip()), len(reader.pages))
