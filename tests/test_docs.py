"""The manual agrees with the code. Its phrases are tried in phrases/, its notes in journeys/."""

import re
import shlex
import tomllib
from dataclasses import fields
from typing import get_type_hints

import pytest
import typer.main

from assistant.cli import app
from assistant.core.config import secret_names, section_of, settings_class, settings_from
from scripts import reference
from tests.manual import DOCS, MANUAL, PAGES, README, ROOT, blocks, prose, spans, text


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    found = re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", re.sub("`.+?`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(program):
    """The words of each command whose program matches, from the shell blocks and the prose."""
    pages = [*PAGES, ROOT / "CHANGELOG.md"]
    lines = [*"".join(blocks("sh", *pages)).splitlines(), *spans(*pages)]
    found = [shlex.split(line, comments=True) for line in lines if re.match(program, line)]
    assert found
    return found


@pytest.mark.parametrize("file", reference.PAGES)
def test_the_reference_matches_the_code(file):
    written = (DOCS / file).read_text(encoding="utf-8")
    assert written == reference.PAGES[file](), "Run `python -m scripts.reference`."


def test_the_manual_stays_short():
    """Counted as `wc -w` does. For what you add, leave out what an owner does not need."""
    assert len(text(*PAGES).split()) <= 16_000


def test_the_readme_lists_every_page():
    assert {target for target, _ in links(README)} >= set(MANUAL)


def test_no_link_or_anchor_is_dead():
    dead = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def test_the_pages_that_messages_name_exist():
    sources = (file.read_text(encoding="utf-8") for file in (ROOT / "assistant").rglob("*.py"))
    named = {ROOT / path for code in sources for path in re.findall(r"docs/[\w/-]+\.md", code)}
    assert named
    assert named <= set(MANUAL)


def test_the_settings_in_the_manual_are_accepted(tmp_path):
    for example in blocks("toml", *PAGES):
        table = tomllib.loads(example)
        settings = settings_from({"vault": str(tmp_path), **table}, tmp_path)
        assert all(getattr(settings, section) for section in table), example


def test_the_settings_and_secrets_that_the_prose_names_exist():
    sections = {field.name: section_of(field.type) for field in fields(settings_class())}
    for span in spans(*(page for page in PAGES if "library" not in page.name)):
        name, _, key = span.partition(".")
        if sections.get(name) and key.isidentifier() and key not in ("py", "md", "git"):
            assert key in get_type_hints(sections[name]), span
        if re.fullmatch(r"[A-Z_]+_(KEY|TOKEN|PASSWORD|SECRET)", span):
            assert span in secret_names()


@pytest.mark.parametrize("words", commands("assistant "), ids=" ".join)
def test_the_command_line_accepts(words):
    command = typer.main.get_command(app)
    name, *arguments = words
    while hasattr(command, "commands"):
        name, *arguments = arguments
        command = command.commands[name]
    # The prose may name a command without its arguments.
    parsed = command.make_context(name, arguments, resilient_parsing=not arguments)
    assert parsed.args == []


def test_the_scripts_and_source_files_that_are_named_exist():
    scripts = [words[0] for words in commands(r"scripts/|\.ci/")]
    sources = [span for span in spans(*PAGES) if re.fullmatch(r"[a-z_/]+/[a-z_]+\.py", span)]
    missing = [
        path
        for path in scripts + sources
        if not ((ROOT / path).exists() or (ROOT / "assistant" / path).exists())
    ]
    assert missing == []
