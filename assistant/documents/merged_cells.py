"""Where the cells of an HTML table go, given that some span several columns or rows."""

import sys
from collections.abc import Mapping


def spans_of(attributes: Mapping[str, str], widest: int) -> tuple[int, int]:
    """The columns and the rows that a cell spans."""
    values = (attributes.get(name, "").strip()[:9] for name in ("colspan", "rowspan"))
    columns, rows = (max(1, int(value)) if value.isdecimal() else 1 for value in values)
    return min(columns, widest), rows


class MergedCells:
    """A merged cell has its text in its first place, and the others are empty."""

    def __init__(self, most_columns: int = sys.maxsize) -> None:
        """Beyond `most_columns`, no cell reaches into later rows. That bounds their length."""
        self._most_columns = most_columns
        self.covered: dict[int, int] = {}
        """By column, the number of the first row that no cell from above reaches."""

    def add(self, row: list[str], number: int, text: str, spans: tuple[int, int]) -> None:
        """Appends a cell to the row with that number."""
        while self.covered.get(len(row), 0) > number:
            row.append("")
        start, (columns, rows) = len(row), spans
        row.append(text)
        if spans != (1, 1):
            row += [""] * (columns - 1)
            reached = range(start, min(len(row), self._most_columns))
            self.covered.update(dict.fromkeys(reached, number + rows))
