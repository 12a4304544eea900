import re
import tomllib

import pytest

from assistant.config.reading import settings_from
from scripts.reference import DOCS, PAGES

ROOT = DOCS.parent
README = ROOT / "README.md"
MANUAL = sorted(DOCS.rglob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    found = re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", re.sub("`.+?`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_matches_the_code(file):
    written = (DOCS / file).read_text(encoding="utf-8")
    assert written == PAGES[file](), "Run `python -m scripts.reference`."


def test_the_readme_lists_every_page():
    assert {target for target, _ in links(README)} >= set(MANUAL)


def test_no_link_or_anchor_is_dead():
    dead = [
        f"{page.name}: {target.name}#{anchor}"
        for page in (README, *MANUAL)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def test_the_pages_that_messages_name_exist():
    sources = (file.read_text(encoding="utf-8") for file in (ROOT / "assistant").rglob("*.py"))
    named = {ROOT / path for text in sources for path in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert named <= set(MANUAL)


def test_the_settings_in_the_manual_are_accepted(tmp_path):
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    examples = re.findall(r"(?s)```toml\n(.*?)```", manual)
    assert examples
    for example in examples:
        settings_from({"vault": str(tmp_path), **tomllib.loads(example)}, tmp_path)
