"""Parse a block of whole lines into typed columns. Blocks are independent of each other."""

import io
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ushapelet.io import limits
from ushapelet.io.decoding import decode
from ushapelet.io.tables.cells import MISSING, BadCell, Spelling, to_numbers
from ushapelet.io.tables.dialect import split_lines

NAMES = pa.dictionary(pa.int32(), pa.string())
STAMPS = pa.timestamp("us")
WIDE_FROM = 64
_NULLS = sorted({form for word in MISSING for form in (word, word.upper(), word.title())} | {"NaN"})


@dataclass(frozen=True)
class Plan:
    """How to parse: `types` holds the columns that are not numbers."""

    separator: str
    width: int
    types: dict[int, pa.DataType]
    spelling: Spelling

    @property
    def wide(self) -> bool:
        return self.width >= WIDE_FROM

    @cached_property
    def no_data(self) -> str:
        """A pattern for empty rows, comments and code fences."""
        quote = '"' if self.width > 1 else ""
        return rf"^(?:[\s\x1a{quote}{re.escape(self.separator.strip())}]*$|\s*(?:#\s|#$|```))"


@dataclass(frozen=True)
class Parsed:
    """A wide table's numbers are in `grid`; a narrow one's are among its `columns`."""

    rows: int
    columns: dict[int, np.ndarray | pa.Array]
    grid: np.ndarray | None = None
    short_rows: np.ndarray | None = None
    empty_lines: int = 0


class Misfit(Exception):
    """A cell that does not fit the plan. `column` may lie beyond the plan's width."""

    def __init__(self, row: int, column: int, text: str) -> None:
        self.row = row
        self.column = column
        self.text = text


def parse_block(block: bytes, plan: Plan) -> Parsed:
    if not block.isascii():
        block = decode(block).encode()
    if not plan.wide and plan.separator != " " and (parsed := _parse_clean(block, plan)):
        return parsed
    return _parse_any(block, plan)


def _parse_clean(block: bytes, plan: Plan) -> Parsed | None:
    """The quick way, for a block without a flaw."""
    if b"#" in block:
        return None
    types = {str(i): plan.types.get(i, pa.float64()) for i in range(plan.width)}
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=plan.separator, ignore_empty_lines=plan.width > 1),
            csv.ConvertOptions(
                column_types=types,
                null_values=_NULLS,
                decimal_point=plan.spelling.decimal,
                check_utf8=False,  # `parse_block` has seen to that
            ),
        )
    except pa.ArrowInvalid:
        return None
    cells = [one.chunk(0) if one.num_chunks == 1 else one.combine_chunks() for one in table.columns]
    if all(map(_has_blanks, cells)):
        return None
    columns = {
        i: one if i in plan.types else one.to_numpy(zero_copy_only=False)
        for i, one in enumerate(cells)
    }
    return Parsed(table.num_rows, columns)


def _has_blanks(cells: pa.Array) -> bool:
    text = cells.dictionary if cells.type == NAMES else cells
    if text.type != pa.string():
        return cells.null_count > 0
    return pc.any(pc.equal(pc.utf8_trim_whitespace(text), "")).as_py() is not False


def _parse_any(block: bytes, plan: Plan) -> Parsed:
    rows, empty_lines = _split(block, plan)
    cells = rows.flatten()
    counts = pc.list_value_length(rows).to_numpy().astype(np.int64)
    firsts = np.cumsum(counts) - counts
    limits.require_at_most(len(rows) * plan.width, limits.MAX_TABLE_CELLS, "cells")

    def misfit(position: int) -> Misfit:
        row = int(np.searchsorted(firsts, position, side="right")) - 1
        return Misfit(row, position - int(firsts[row]), cells[position].as_py().strip())

    numeric = np.ones(len(cells), dtype=bool)
    if (counts > plan.width).any():
        numeric = np.arange(len(cells)) - np.repeat(firsts, counts) < plan.width
        extra = np.flatnonzero(~numeric)
        filled = pc.not_equal(pc.utf8_trim_whitespace(cells.take(extra)), "")
        if pc.any(filled).as_py():
            raise misfit(int(extra[pc.index(filled, True).as_py()]))
    columns: dict[int, np.ndarray | pa.Array] = {}
    for column, kind in plan.types.items():
        present = counts > column
        numeric[firsts[present] + column] = False
        text = cells.take(pa.array(firsts + column, mask=~present)).fill_null("")
        try:
            columns[column] = _typed(text, kind)
        except pa.ArrowInvalid:
            raise Misfit(0, column, "") from None
    try:
        numbers = to_numbers(cells if numeric.all() else cells.filter(numeric), plan.spelling)
    except BadCell as bad:
        raise misfit(int(np.flatnonzero(numeric)[bad.position])) from None

    if len(numbers) == len(rows) * plan.width:
        grid = numbers.reshape(len(rows), plan.width)
    else:
        taken = np.arange(plan.width) < counts[:, np.newaxis]
        taken[:, list(plan.types)] = False
        grid = np.full(taken.shape, np.nan)
        grid[taken] = numbers
    if not plan.wide:
        columns |= {i: grid[:, i] for i in range(plan.width) if i not in plan.types}
    short_rows = np.flatnonzero(counts < plan.width)
    return Parsed(len(rows), columns, grid if plan.wide else None, short_rows, empty_lines)


def _typed(text: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind == STAMPS:
        text = pc.utf8_trim_whitespace(text)
        return pc.if_else(pc.equal(text, ""), None, text).cast(STAMPS)
    return text.dictionary_encode() if kind == NAMES else text


def _split(block: bytes, plan: Plan) -> tuple[pa.Array, int]:
    """A list of cells for each row of data, and the number of lines without data."""
    if b'"' in block:
        rows = split_lines(io.StringIO(block.decode(), newline=""), plan.separator)
        no_data = re.compile(plan.no_data)
        kept = [row for row in rows if not no_data.match(plan.separator.join(row))]
        if plan.width == 1:
            kept = [row for row in rows if row == [""] or not no_data.match("".join(row))]
        return pa.array(kept, pa.list_(pa.string())), len(rows) - len(kept)
    offsets = pa.py_buffer(np.array([0, len(block)], dtype=np.int32))
    whole = pa.StringArray.from_buffers(1, offsets, pa.py_buffer(block))
    if b"\r" in block:
        whole = pc.replace_substring(pc.replace_substring(whole, "\r\n", "\n"), "\r", "\n")
    lines = pc.split_pattern(whole, "\n").flatten()
    lines = lines[:-1] if block.endswith((b"\n", b"\r")) else lines
    empty = pc.match_substring_regex(lines, plan.no_data)
    if empty.true_count:
        lines = lines.filter(pc.invert(empty))
    if plan.separator == " ":
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), empty.true_count
    return pc.split_pattern(lines, plan.separator), empty.true_count
