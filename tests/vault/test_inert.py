import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assistant.vault.addresses import without_links
from assistant.vault.inert import inert, inert_line, readable

PARSER = MarkdownIt("commonmark").enable("table")
PARSER.validateLink = lambda _: True

GOOD = "https://good.example/a"
PIECES = [
    *"\n\n\n \t>`~!<%[]():=$\\&|*-#^\r\u200b\0",
    *["\n\n", "\n  ", "\n> ", "    ", "- ", "2. ", "```", "\n```", "~~~", "---", "[ ] ", "x", "]("],
    *["dataviewjs", "<img src=x>", "<!--", "<%", "&lt;", "&#37;", "&#x3c;", "&colon;", "%%", "$="],
    *["![a]", "[a]", "[a]: ", "[[", "]]", "![[N]]", "obsidian://new", "obsidian:new", "//bad"],
    *[GOOD, f"({GOOD})", f"<{GOOD}>", "https://bad.example", "(https://bad.example)", "1@b.c"],
]
hostile = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def assert_harmless(markdown, has_links=True):
    assert not re.search("<%|%%", markdown)
    blocks = PARSER.parse(markdown)
    for token in blocks + [child for block in blocks for child in block.children or []]:
        assert token.type not in ("html_block", "html_inline", "image")
        if token.type in ("fence", "code_block", "code_inline"):
            assert not token.content.strip().startswith(("=", "$="))
            assert "dataview" not in token.info
        if token.type == "text":
            assert "<%" not in token.content
            assert not re.search(r"obsidian://", token.content)
            assert has_links or "https://" not in token.content
        if token.type == "link_open" and re.match(r"[\w+.-]+:|//", href := token.attrs["href"]):
            assert has_links and re.match("https?://|mailto:", href)
    for item, inline in zip(blocks, blocks[2:], strict=False):
        if item.type == "list_item_open" and inline.type == "inline":
            assert not re.match(r"\[.\] ", inline.content)


@settings(max_examples=600)
@given(hostile)
def test_documents_are_harmless_closed_and_stable(text):
    result = inert(text)
    assert_harmless(result)
    assert not result.startswith("---")
    assert PARSER.render(result + "\n\n# End").endswith("<h1>End</h1>\n")
    assert inert(result) == result


@settings(max_examples=400)
@given(hostile)
def test_lines_stay_inside_their_item(text):
    line = inert_line(text)
    item = f"- {line} `ours`"
    assert_harmless(item)
    tokens = PARSER.parse(item)
    assert [token.tag for token in tokens[:4]] == ["ul", "li", "p", ""]
    assert tokens[3].children[-1].content == "ours"
    assert not re.search(r"\n| \^[\w-]+$", line)
    assert inert_line(line) == line
    assert_harmless(f"- {without_links(line)} `ours`", has_links=False)


@pytest.mark.parametrize(
    "text",
    [
        "Tom & Jerry's 2 < 3, C# costs $5, a_b, 100%, <5 km, x^2, R&D",
        "#tag [[Note#Part|alias]] **bold** ==marked== `code` 👩‍👩‍👧",
        "https://example.org/a_(b)?c=1&d=%20 [a](https://example.org/a_(b)) <me@example.org>",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert inert(text) == inert_line(text) == text


def test_a_report_is_unchanged():
    report = (
        "# Title\n\n| a | b |\n|---|--:|\n| [x][1] | 2[^n] |\n\n1. Run:\n   ```sh\n   ls\n   ```\n"
        "\n> [!tip] Hint\n\n---\n\n```html\n<img src='a.png'> ![x](y)\n```\n\n"
        '[1]: https://example.org "Title"\n[^n]: Source: a book\n'
    )
    assert inert(report) == report


def test_images_and_embeds_become_links():
    assert inert(f"![a]({GOOD}) ![[Note]]") == f"[a]({GOOD}) [[Note]]"


def test_plugin_fences_become_text_and_are_closed():
    assert inert("> ~~~tasks\n> not done") == "> ~~~text\n> not done\n> ~~~"


def test_refused_addresses_stay_readable():
    text = f"Not [this]({GOOD}), www.bad.example, <a@b.c> or {GOOD})secret"
    result = without_links(inert_line(text))
    assert readable(result) == text
    assert not re.search(r"://|www\.|@b|\]\(", result)
