"""The text of a PDF, whether it was fetched or attached."""

import io

from pypdf import PdfReader

from assistant.domain.wording import storable

MAX_PAGES = 100


class Pdf:
    """Each step raises nearly anything on a damaged or locked file."""

    def __init__(self, data: bytes) -> None:
        self._reader = PdfReader(io.BytesIO(data))
        self.pages = len(self._reader.pages)

    def title(self) -> str:
        about = self._reader.metadata
        return str(about.title or "") if about else ""

    def text(self, enough: float = float("inf")) -> str:
        """Of the first MAX_PAGES, or of fewer once there are `enough` characters."""
        text = ""
        for page in self._reader.pages[:MAX_PAGES]:
            text = f"{text}\n\n{page.extract_text().strip()}".strip()
            if len(text) > enough:
                break
        return storable(text)
