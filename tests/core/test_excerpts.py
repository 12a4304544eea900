import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from assistant.core.excerpts import nested, outline, verdict

LONG = "It boils a litre in three minutes and has a lid that opens wide. " * 5


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        ("Pack:\r\n* Socks\r\n  + red\r\n• Hat", ["- Pack:", "\t- Socks", "\t\t- red", "\t- Hat"]),
        ("- [ ] Socks\n\n- Hat[^1]\n\n[^1]: “Hat”", ["- Socks", "- Hat"]),
        ("## Steps\n1) Boil\n2) Pour\nEnjoy.", ["- Steps", "\t1. Boil", "\t2. Pour", "- Enjoy."]),
        ("| Shop | Price |\n|---|--:|\n| Aqua | €9 |", ["- Shop · Price", "\t- Aqua · €9"]),
        ("-3 °C at night", ["- -3 °C at night"]),
    ],
)
def test_a_list_stays_a_list(answer, lines):
    assert "\n".join(map(nested, outline(answer))).split("\n") == [f"\t{each}" for each in lines]


@pytest.mark.parametrize(
    ("report", "words", "items"),
    [
        ("> [!warning] 1 figure\n\nBuy the **Aqua**[^1].\n\nIt is", "Buy the Aqua.", []),
        ("I compared three.\n\n## Verdict\n\nBuy [it](https://a.example).", "Buy it.", []),
        ("- **Verdict**: Buy the Aqua.\n- **Evidence**: none", "Buy the Aqua.", []),
        ("Ich habe verglichen.\n\n**Fazit:** Nimm den Aqua.", "Nimm den Aqua.", []),
        (
            "Buy the Aqua, which is the\ncheapest one.",
            "Buy the Aqua, which is the cheapest one.",
            [],
        ),
        (LONG, LONG[:194], []),
        ("word " * 39 + "€1,234.50 and more", "word " * 39 + "…", []),
        (
            "Three are near:\n\n- Meyer\n- Kaya\n- Rossi",
            "Three are near:",
            ["Meyer", "Kaya", "Rossi"],
        ),
        ("1. a\n2. b\n3. c\n4. d\n5. e", "", ["1. a", "2. b", "3. c", "and more in the report"]),
        ("Pack:\n- a hat\n  - the red one\n- boots", "Pack:", ["a hat\n\t- the red one", "boots"]),
        ("| Shop | Price |\n|---|---|\n| Aqua | €9 |", "", ["Aqua · €9"]),
        ("```sh\nls\n\nls\n```\n\nThat lists them.", "That lists them.", []),
        ("# Only a title", "", []),
    ],
)
def test_a_reports_verdict(report, words, items):
    assert verdict(report) == (words, items)


PIECES = ["\n", "\n\n", "- ", "1. ", "\t", "|", "```", "> ", "# ", "a:", "<%", "[ ] ", "![[x]]"]


@given(st.lists(st.sampled_from([*PIECES, "[x](obsidian://new?a)", "word"])).map("".join))
@example("- - [ ] - ")
@example("1. 1. [ ] word")
def test_no_excerpt_leaves_its_list_or_acts(answer):
    words, items = verdict(answer)
    text = "\n".join(map(nested, [*outline(answer), words, *items]))
    assert all(line.startswith("\t") for line in text.split("\n"))
    assert not any(live in text for live in ("<%", "obsidian://"))
    assert not re.search(r"(?m)^[\s>]*(?:(?:[-*+]|\d+[.)])[\s>]+)+\[ \] ", text)  # No task.
    assert "![[" not in text or "`" in text
