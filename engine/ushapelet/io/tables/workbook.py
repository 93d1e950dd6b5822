"""Excel and OpenDocument workbooks. A sheet is read as the text table that it shows."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import expecting, listed, quoted
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.source import TextSource
from ushapelet.io.tables.table import Table, find_name
from ushapelet.io.tables.text import TextTable

_EXTENT = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
# A sheet with a tenth of the numbers of the largest is a cover or a summary.
_RIVAL_SHARE = 0.1


def read_workbook(path: Path, options: ReadOptions) -> Table:
    with expecting("a workbook", path):
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            wanted = [names[find_name(names, options.sheet, "sheet")]] if options.sheet else names
            sheets = {
                name: _rows(book.get_sheet_by_name(name, load_merged_cells=False))
                for name in wanted
            }
    sheet = _data_sheet(sheets)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in sheets[sheet])
    data = text.getvalue().encode()
    stored = any(isinstance(c, float) and c % 1 for row in sheets[sheet][:200] for c in row)
    decimal = "." if stored else options.decimal
    source = TextSource(lambda: io.BytesIO(data), len(data), None)
    table = TextTable(source, replace(options, separator="comma", decimal=decimal), "row").read()
    for option in ("separator", "encoding", *(["decimal"] if stored else [])):
        table.resolved.pop(option, None)
        table.choices.pop(option)
    table.resolved["sheet"] = sheet
    if len(names) > 1:
        table.choices["sheet"] = names
        table.how.append(f"sheet {quoted(sheet)}")
    return table


def _check_size(path: Path) -> None:
    """A sheet is held as a full rectangle, however few of its cells are filled."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(one.file_size for one in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            with archive.open(name) as member:
                extent = _EXTENT.search(member.read(4096))
            if extent:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(extent[1][::-1]))
                cells = width * int(extent[2])
                limits.require_at_most(cells, limits.MAX_SHEET_CELLS, "cells in a sheet")


def _rows(sheet: Any) -> list[list[Any]]:
    """The rows from row 1, without the empty columns on the left."""
    if sheet.start is None:
        return []
    return [[]] * sheet.start[0] + sheet.to_python()


def _data_sheet(sheets: dict[str, list[list[Any]]]) -> str:
    def is_number(cell: Any) -> bool:
        return (
            kind_of(cell) is Kind.NUMBER if isinstance(cell, str) else isinstance(cell, float | int)
        )

    if len(sheets) == 1:
        return next(iter(sheets))
    counts = {name: sum(sum(map(is_number, row)) for row in rows) for name, rows in sheets.items()}
    rivals = [name for name in counts if counts[name] > _RIVAL_SHARE * max(counts.values())]
    if not rivals:
        raise InputError('No sheet holds numbers. Check the file, or set "sheet".')
    if len(rivals) > 1:
        raise ChoiceNeeded(
            f'Several sheets hold data: {listed(rivals)}. Set "sheet" to one.', "sheet", rivals
        )
    return rivals[0]


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:09.6f}"
    return " ".join(str(cell).splitlines())
