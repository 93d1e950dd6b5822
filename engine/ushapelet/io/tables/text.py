"""CSV, TSV and other tables of text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.options import DECIMALS, SEPARATORS, ReadOptions
from ushapelet.io.problems import counted, quoted
from ushapelet.io.tables import names
from ushapelet.io.tables.blocks import NAMES, STAMPS, Misfit, Plan
from ushapelet.io.tables.cells import Kind, Row, Spelling, find_spelling, kind_of
from ushapelet.io.tables.dates import PLAIN_ISO, to_clock, to_dates
from ushapelet.io.tables.dialect import find_separator, split_lines
from ushapelet.io.tables.gather import Gathered, gather
from ushapelet.io.tables.header import find_structure, is_remark, is_summary
from ushapelet.io.tables.lists import lists_as_rows
from ushapelet.io.tables.source import TextSource
from ushapelet.io.tables.table import Table, column_names, find_name, not_a_number, preview_of

_FOOTER_LINES = 10
_SHORTEST_CELL = 2  # bytes, of a cell that holds anything
_FIRST_NAMES = ("Max", "Min")
# Digits that would not survive as a float: 007, or a serial number.
_CODE = re.compile(r"\s*(0\d+|\d{16,})\s*")


def read_text(path: Path, options: ReadOptions) -> Table:
    source = TextSource(lambda: path.open("rb"), path.stat().st_size, options.encoding)
    if rows := lists_as_rows(source, options.skip_rows or 0):
        plain = replace(options, separator="comma", decimal=".", skip_rows=None)
        return TextTable(rows, plain, "list").read()
    return TextTable(source, options).read()


class TextTable:
    """Plans from the first lines, and plans again where a later line proves the plan wrong."""

    def __init__(self, source: TextSource, options: ReadOptions, line: str = "line") -> None:
        self.source = source
        self.options = options
        self.line = line
        skip = options.skip_rows or 0
        lines = source.head(skip)
        if all(is_remark([one.strip(",;| \t\r\n")]) for one in lines[skip:]):
            raise InputError("It holds no data. Export it again, or check the rows to skip.")
        self.separator = find_separator(lines[skip:], options)
        self.head = _rows_by_line(lines, self.separator)
        limits.require_at_most(max(map(len, self.head)), limits.MAX_COLUMNS, "columns")
        skip += lines[skip].lstrip('"').startswith("sep=")
        rows = [[] if number < skip else row for number, row in enumerate(self.head)]
        if all(map(is_remark, rows)):
            raise InputError("It holds no data. Export it again.")
        self.structure = find_structure(rows, options.header)
        self.header = self.structure.header
        self.body = [row for row in rows[self.structure.start :] if not is_remark(row)]
        self.footer: list[str] = []
        self.ends_cleanly = True
        self.last_cells: list[bytes] = []
        self.plan = Plan(self.separator, len(self.header), self._types(), Spelling())
        self.plan = replace(self.plan, spelling=self._spelling())

    def read(self) -> Table:
        if self.source.size > limits.MAX_TABLE_CELLS * _SHORTEST_CELL:
            limits.require_at_most(self._cells_at_a_glance(), limits.MAX_TABLE_CELLS, "cells")
        while True:
            try:
                return self._table(gather(self._blocks(), self.plan, self.source.size))
            except Misfit as misfit:
                self.plan = self._replan(misfit)

    def place(self, row: int) -> str:
        no_data = re.compile(self.plan.no_data.encode())
        numbers = (
            n for n, line in self.source.rows(self.structure.start) if not no_data.match(line)
        )
        return f"{self.line} {next(islice(numbers, row, None), '?')}"

    def _cells_at_a_glance(self) -> int:
        """Empty lines would swell the one count, and padding or quoted separators the other."""
        lines = separators = 0
        for block, _ in self.source.blocks(self.structure.start):
            codes = np.frombuffer(block, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n")))
            separators += int(np.count_nonzero(codes == ord(self.separator)))
        return min(lines * self.plan.width, lines + separators)

    def _sample(self, column: int) -> list[str]:
        return [row[column] for row in self.body if column < len(row)]

    def _types(self) -> dict[int, pa.DataType]:
        types = {}
        for column, kind in self.structure.kinds.items():
            name, sample = self.header[column], self._sample(column)
            if kind is Kind.DATE:
                plain = all(PLAIN_ISO.fullmatch(cell) for cell in sample[:10])
                types[column] = STAMPS if plain else pa.string()
            elif kind is Kind.CLOCK:
                types[column] = pa.string()
            elif kind is Kind.TEXT or (
                names.names_id(name)
                or (column == 0 and not names.may_name_time(name) and _are_codes(sample))
            ):
                types[column] = NAMES
        return types

    def _spelling(self, *more: str) -> Spelling:
        if self.options.decimal:
            return Spelling(self.options.decimal, certain=True)
        columns = [column for column in self.structure.kinds if column not in self.plan.types]
        cells = [cell for column in columns for cell in self._sample(column)]
        numbers = [cell for cell in (*cells, *more) if kind_of(cell) is Kind.NUMBER]
        return find_spelling(numbers, self.separator)

    def _blocks(self) -> Iterator[bytes]:
        for block, last in self.source.blocks(self.structure.start):
            if last:
                self.ends_cleanly = block.endswith((b"\n", b"\r"))
                block = self._without_footer(block)
                ends = block.rsplit(b"\n", _FOOTER_LINES)[1:]
                self.last_cells = [
                    e.rstrip(b"\r").rpartition(self.separator.encode())[2] for e in ends
                ]
            yield block

    def _without_footer(self, block: bytes) -> bytes:
        self.footer = []
        for _ in range(_FOOTER_LINES):
            block = block.rstrip(b"\r\n\x1a")
            rest, _, line = block.rpartition(b"\n")
            row = split_lines([line.decode(errors="replace")], self.separator)[0]
            if not is_remark(row):
                if not rest or not self._is_footer(row, line, rest):
                    break
                self.footer.append(next(cell for cell in row if kind_of(cell) is Kind.TEXT))
            elif row == [""]:
                break
            block = rest
        return block

    def _is_footer(self, row: Row, line: bytes, above: bytes) -> bool:
        if is_summary(row):
            return not self._is_name(row, above)
        filled = [cell for cell in row if cell.strip()]
        sentence = len(filled) == 1 < self.plan.width or self.separator == " "
        return (
            sentence
            and all(kind_of(cell) is Kind.TEXT for cell in filled)
            and (
                self.ends_cleanly and line.count(b'"') % 2 == 0 and not re.match(rb"\s*[-\d]", line)
            )
        )

    def _is_name(self, row: Row, above: bytes) -> bool:
        """Whether a word such as "Max" or "average" is an id or a label, and sums nothing up."""
        column = next(i for i, cell in enumerate(row) if kind_of(cell) is Kind.TEXT)
        if self.structure.kinds.get(column) is not Kind.TEXT:
            return False
        word, lines = row[column], above.decode(errors="replace").split("\n")
        others = (split_lines([line], self.separator)[0] for line in lines if word in line)
        if any(other[column : column + 1] == [word] for other in others):
            return True
        alone = not self.footer and not is_summary(split_lines(lines[-1:], self.separator)[0])
        return alone and word.strip() in _FIRST_NAMES and len(row) == self.plan.width

    def _replan(self, misfit: Misfit) -> Plan:
        plan, column = self.plan, misfit.column
        if column >= plan.width:
            if self.structure.header_row is not None or plan.width < 4:
                raise InputError(
                    f"In {self.place(misfit.row)}, {quoted(misfit.text)} stands beyond the "
                    f"table's {counted(plan.width, 'column')}. Remove it, or put quotation marks "
                    "around cells that hold the separator."
                )
            mark = None if self.separator == " " else self.separator.encode()
            width = max(len(line.split(mark)) for _, line in self.source.rows(self.structure.start))
            width = max(width, column + 1)
            limits.require_at_most(width, limits.MAX_COLUMNS, "columns")
            self.header = [""] * width
            return replace(plan, width=width)
        if plan.types.get(column) == STAMPS:
            return replace(plan, types={**plan.types, column: pa.string()})
        is_number = kind_of(misfit.text) is Kind.NUMBER
        if is_number and (spelling := self._spelling(misfit.text)) != plan.spelling:
            if not plan.spelling.certain:
                return replace(plan, spelling=spelling)
        elif not is_number and self._may_be_text(column):
            return replace(plan, types={**plan.types, column: NAMES})
        name = self.header[column]
        title = f"column {quoted(name) if name else column + 1}"
        raise not_a_number(self.place(misfit.row), title, misfit.text)

    def _may_be_text(self, column: int) -> bool:
        if self.options.value_columns:
            known = column_names(self.header)
            return column not in {find_name(known, name) for name in self.options.value_columns}
        name = self.header[column]
        unseen = self.structure.kinds.get(column, Kind.EMPTY) is Kind.EMPTY and not self.plan.wide
        return names.names_label(name) or (bool(name) and unseen)

    def _table(self, gathered: Gathered) -> Table:
        if not gathered.rows:
            raise InputError("It has a header but no rows of data. Export it again.")
        structure, plan = self.structure, self.plan
        table = Table(
            self.header,
            gathered.rows,
            grid=gathered.grid,
            units=structure.units,
            place=self.place,
            spelling=plan.spelling,
            notes=self._notes(gathered),
            preview=preview_of(self.head, self.header),
        )
        for column in plan.types if plan.wide else range(plan.width):
            if plan.types.get(column) != pa.string():
                table.columns[column] = gathered.column(column)
            elif structure.kinds[column] is Kind.CLOCK:
                table.columns[column] = to_clock(gathered.text(column), self.place)
            else:
                dates, day_first = to_dates(
                    gathered.text(column), self.options.day_first, self.place
                )
                table.columns[column] = dates
                if day_first is not None:
                    table.resolved["day_first"] = day_first
                    table.choices["day_first"] = [True, False]
                    table.how.append(f"dates with the {'day' if day_first else 'month'} first")
        _drop_empty_end(table)
        above = structure.start if structure.header_row is None else structure.header_row
        if not all(map(is_remark, self.head[:above])):
            table.how.append(f"{counted(above, self.line)} above the table skipped")
        if plan.spelling == Spelling(",", certain=True):
            table.how.append("decimal commas")
        table.resolved |= {
            "header": structure.header_row is not None,
            "separator": next(word for word, mark in SEPARATORS.items() if mark == self.separator),
            "decimal": plan.spelling.decimal,
        }
        table.choices |= {"header": [True, False], "skip_rows": [], "decimal": list(DECIMALS)}
        table.choices |= {"separator": list(SEPARATORS), "encoding": []}
        return table

    def _notes(self, gathered: Gathered) -> list[str]:
        notes = [
            f"The closing row {quoted(text)} is not data, and was left out." for text in self.footer
        ]
        short = gathered.short_rows
        if short == [gathered.rows - 1] and gathered.rows > 2 and not self.ends_cleanly:
            raise InputError(
                f"It stops in the middle of {self.place(short[0])}, so it seems to be cut off. "
                "Copy or export it again, or delete that line."
            )
        sizes = list(map(len, self.last_cells))
        if not self.ends_cleanly and len(sizes) == _FOOTER_LINES and sizes[-1] < min(sizes[:-1]):
            notes.append(
                f"The last {self.line} has no line end, and its last value is shorter than those "
                "above it. Check that the file is not cut off."
            )
        if short and (self.structure.header_row is not None or len(short) == 1):
            notes.append(
                f"{counted(len(short), 'row')} ended early, the first in {self.place(short[0])}. "
                "The cells that are not there count as missing."
            )
        if (
            self.body[:1] == [["0"]]
            and not self.header[0]
            and all("." in r[0] for r in self.body[1:])
        ):
            notes.append(
                'The first line, "0", was read as a sample. If it is the name that pandas gives a '
                'column, set "header".'
            )
        if gathered.empty_lines and self.plan.width == 1:
            notes.append(
                f"{counted(gathered.empty_lines, 'empty line')} between the values skipped. "
                "Write NA on a line that stands for a missing sample."
            )
        return notes


def _are_codes(cells: Sequence[str]) -> bool:
    return any(map(_CODE.fullmatch, cells)) and all(cell.strip().isdigit() for cell in cells)


def _rows_by_line(lines: Sequence[str], separator: str) -> list[list[str]]:
    """A row for each line: empty for the lines that a quoted cell runs on into."""
    rows: list[list[str]] = []
    while (first := len(rows)) < len(lines):
        odd = (n for n in range(first, len(lines)) if lines[n].count('"') % 2)
        last = next(islice(odd, 1, None), first) if lines[first].count('"') % 2 else first
        found = split_lines(lines[first : last + 1], separator)
        rows += found + [[]] * (last + 1 - first - len(found))
    return rows


def _drop_empty_end(table: Table) -> None:
    """Drop the nameless, empty columns that a separator at the end of each line leaves."""
    while table.width > 1 and not table.header[-1] and pd.isna(table[table.width - 1]).all():
        table.header, table.names = table.header[:-1], table.names[:-1]
        table.columns.pop(table.width, None)
