"""HTML files: all the text that a browser would show, and the tables as rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import mail
from assistant.base.text import shorten
from assistant.documents.document import Document, Section, Table, Unreadable
from assistant.documents.merged_cells import MergedCells, spans_of
from assistant.documents.tables import check_cells
from mail.html_text import TextWriter, html_to_text
from mail.limits import MAX_HTML_DEPTH

_WIDEST_SPAN = 100


def read_html(markup: str) -> Document:
    writer = _TableWriter()
    try:
        text = html_to_text(markup, writer)
    except mail.Unreadable:
        raise Unreadable(f"more than {MAX_HTML_DEPTH} nested elements") from None
    tables = [Table(f"table {number}", rows) for number, rows in enumerate(writer.tables, 1)]
    return Document(shorten(writer.title, 120), [Section(text)], tables)


@dataclass
class _Grid:
    """An open table."""

    rows: list[list[str]] = field(default_factory=list)
    row: list[str] = field(default_factory=list)
    merged: MergedCells = field(default_factory=MergedCells)
    spans: tuple[int, int] = (1, 1)
    row_start: int = 0
    cell_start: int = 0
    """These two count lines of text."""
    holds_table: bool = False
    """Whether the open row does, which makes it a part of the page's layout."""


class _TableWriter(TextWriter):
    """Puts each row on one line, with bars between its cells."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.tables: list[list[list[str]]] = []
        self._grids: list[_Grid] = []
        self._cells = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        if self._open[-1].hidden:
            return
        if tag == "table":
            if self._grids:
                self._grids[-1].holds_table = True
            self._grids.append(_Grid())
        elif self._grids and tag == "tr":
            grid = self._grids[-1]
            grid.row, grid.row_start, grid.holds_table = [], len(self.lines), False
        elif self._grids and tag in ("td", "th"):
            self._end_line()
            self._grids[-1].cell_start = len(self.lines)
            self._grids[-1].spans = spans_of(attributes, _WIDEST_SPAN)

    def data(self, text: str) -> None:
        if [element.tag for element in self._open[-2:]] == ["head", "title"]:
            self.title += text
        super().data(text)

    def end(self, tag: str) -> None:
        element = self._open[-1]
        if self._grids and not element.hidden and tag in ("td", "th", "tr", "table"):
            self._end_line()
            self._end_part(tag, self._grids[-1], "> " * element.quotes)
        super().end(tag)

    def _end_part(self, tag: str, grid: _Grid, quotes: str) -> None:
        if tag == "table":
            self._grids.pop()
            if len(grid.rows) > 1 and max(map(len, grid.rows)) > 1:
                self.tables.append(grid.rows)
        elif grid.holds_table:
            grid.merged.covered.clear()
        elif tag != "tr":
            lines = (line.removeprefix(quotes) for line in self.lines[grid.cell_start :])
            before = len(grid.row)
            grid.merged.add(grid.row, len(grid.rows), " ".join(" ".join(lines).split()), grid.spans)
            self._cells += len(grid.row) - before
            check_cells(self._cells)
        else:
            grid.rows.append(grid.row)
            if len(grid.row) > 1 and any(grid.row):
                self.lines[grid.row_start :] = [quotes + " | ".join(grid.row)]
