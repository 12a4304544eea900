"""What research has brought in, and what code says about it under the answer."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from assistant.web.disarming import Disarmer

UNFINISHED = "Unfinished: "


class Findings(BaseModel):
    """Of one brief."""

    text: str = ""
    sources: dict[str, str] = Field(default_factory=dict)
    """The titles of the pages that were fetched and read, by address."""
    had_hits: bool = False
    trouble: str = ""
    """Why the latest search or fetch failed, if it did."""
    cap: str = ""
    """The cap that ended it early, if one did."""

    @property
    def say_something(self) -> bool:
        """More than why the researcher got nowhere."""
        return bool(self.text) and (bool(self.sources) or not self.text.startswith(UNFINISHED))


def so_far(research: Sequence[Findings], answer: str) -> str:
    """For a run that ended early: the raw findings, unless the answer got further than they."""
    text = "\n\n".join(findings.text for findings in research if findings.text)
    return f"## Findings so far\n\n{text}" if len(text) > len(answer) else ""


def reached_nothing(research: Sequence[Findings]) -> bool:
    """Whether it was tried in vain. A search that finds nothing has still been answered."""
    if any(findings.sources or findings.had_hits for findings in research):
        return False
    return any(f.trouble or (f.text.startswith(UNFINISHED) and not f.cap) for f in research)


def sources(research: Sequence[Findings]) -> str:
    if pages := {url: title for findings in research for url, title in findings.sources.items()}:
        lines = (f"- [{_label(title, url)}]({url})" for url, title in pages.items())
        return "## Sources fetched\n\n" + "\n".join(lines)
    if any(findings.had_hits for findings in research):
        return "**No page was read.** This rests on the snippets of search results."
    if research:
        trouble = next((findings.trouble for findings in research if findings.trouble), "")
        return f"**This is unsourced:** no search answered and no page was read. {trouble}".strip()
    return ""


def _label(title: str, url: str) -> str:
    """With the host, since a page can call itself anything."""
    host = url.split("/")[2]
    words = re.sub(r"[\[\]\\`<>|]", "", Disarmer(())(title).replace("[.]", " "))
    return f"{words} ({host})" if words else host
