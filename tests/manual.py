"""The README and the pages under docs/, and the examples in them."""

import re

from scripts.reference import DOCS

ROOT = DOCS.parent
README = ROOT / "README.md"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [README, *MANUAL]


def text(*pages):
    return "\n".join(page.read_text(encoding="utf-8") for page in pages)


def prose(*pages):
    return re.sub(r"(?ms)^```.*?^```", "", text(*pages))


def blocks(language, *pages):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text(*pages))
    assert found
    return found


def spans(*pages):
    """What stands between backticks in the prose."""
    return [" ".join(span.split()) for span in re.findall("`([^`]+)`", prose(*pages))]
