import re

import pytest

from scripts.reference import DOCS, PAGES


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_matches_the_code(file):
    written = (DOCS / file).read_text(encoding="utf-8")
    assert written == PAGES[file](), "Run `python -m scripts.reference`."


def test_the_readme_lists_every_page_and_no_link_is_dead():
    readme = DOCS.parent / "README.md"
    linked = {
        page: {
            page.parent / target
            for target in re.findall(r"\]\(([\w/.-]+\.md)[#)]", page.read_text(encoding="utf-8"))
        }
        for page in (readme, *DOCS.glob("*.md"))
    }
    assert linked[readme] == set(DOCS.glob("*.md"))
    assert [str(target) for each in linked.values() for target in each if not target.exists()] == []
