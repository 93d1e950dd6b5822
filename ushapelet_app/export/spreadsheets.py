"""Tables as CSV files and as one workbook, in which users' text stays text."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet_app.plots.axes import brief

MOST_SHEET_CELLS = 1_000_000
_MOST_SHEET_COLUMNS = 16_384
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")


class Table(NamedTuple):
    """Of a table of numbers that is too large to hold, `rows` are the first, and `parts` gives all.

    `total` is the number of rows of such a table, where it is known.
    """

    about: str
    rows: pd.DataFrame
    parts: Callable[[], Iterable[pd.DataFrame]] | None = None
    total: int | None = None

    @property
    def row_count(self) -> int | None:
        return self.total if self.parts else len(self.rows)

    def csv(self) -> bytes:
        if self.parts is None:
            return to_csv(self.rows)
        import pyarrow.csv  # ten times as fast as pandas, but it would quote all text

        file, options = io.BytesIO(), pyarrow.csv.WriteOptions(include_header=False)
        file.write(to_csv(self.rows[:0]))
        for part in self.parts():
            pyarrow.csv.write_csv(pyarrow.table(part.reset_index(drop=True)), file, options)
        return file.getvalue()


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    table = table.rename(columns=_as_text)
    for place, kind in enumerate(table.dtypes):
        if kind.kind == "O":
            table.isetitem(place, table.iloc[:, place].astype(object).map(_as_text))
    # A cell is quoted only for the characters of the line end, and a bare \r would start a row.
    parts = table.to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [unquoted.replace("\r\n", "\n") for unquoted in parts[::2]]
    text = '"'.join(parts)
    # Excel takes a file for UTF-8 only if it begins with this mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def to_workbook(tables: Mapping[str, Table]) -> bytes:
    """A sheet that lists the tables, and one for each that is not too large."""
    import xlsxwriter

    fitting = {name: table.rows for name, table in tables.items() if _fits(table)}
    notes = ["" if name in fitting else f"Too large for a sheet: see {name}.csv" for name in tables]
    contents = pd.DataFrame(
        {
            "table": list(tables),
            "rows": [table.row_count for table in tables.values()],
            "holds": [
                f"{t.about} {note}".strip() for t, note in zip(tables.values(), notes, strict=True)
            ],
        }
    )
    file = io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for name, rows in ({"contents": contents} | fitting).items():
            sheet = book.add_worksheet(name[:31])
            sheet.freeze_panes(1, 0)
            for column, (heading, cells) in enumerate(rows.items()):
                widest = max(len(str(cell)) for cell in (heading, *cells[:50]))
                sheet.set_column(
                    column, column, min(widest, 12 if cells.dtype.kind == "f" else 90) + 2
                )
                sheet.write_string(0, column, str(heading), bold)
                present = cells.reset_index(drop=True).dropna()
                for row, cell in zip(present.index + 1, present.tolist(), strict=True):
                    _write(sheet, row, column, cell, moment)
    return file.getvalue()


def cell_text(cell: Any) -> str:
    """A value as a reader wants to see it."""
    if cell is None or (np.ndim(cell) == 0 and pd.isna(cell)):
        return ""
    cell = cell.item() if isinstance(cell, np.number) else cell
    if isinstance(cell, float):
        return brief(cell)
    return f"{cell:,}" if isinstance(cell, int) and abs(cell) > 9999 else str(cell)


def _fits(table: Table) -> bool:
    """So few cells are also within Excel's 1,048,576 rows."""
    small = table.rows.size <= MOST_SHEET_CELLS and table.rows.shape[1] <= _MOST_SHEET_COLUMNS
    return small and table.parts is None


def _write(sheet: Any, row: int, column: int, cell: Any, moment: Any) -> None:
    """By type: the library's own choice would take some text for a formula or a link."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, datetime) and cell.year > 1900:  # a spreadsheet has no earlier dates
        sheet.write_datetime(row, column, cell, moment)
    else:
        sheet.write_string(row, column, str(cell))


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
