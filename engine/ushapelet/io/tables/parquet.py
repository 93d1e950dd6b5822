"""Parquet files, whose columns carry their types."""

from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import expecting, quoted
from ushapelet.io.tables import names
from ushapelet.io.tables.blocks import WIDE_FROM
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.dates import to_clock, to_dates
from ushapelet.io.tables.table import PREVIEW_COLUMNS, PREVIEW_ROWS, Table, preview_of
from ushapelet.io.tables.words import text_column, tidy

_UUID = pa.binary(16)
_BATCH_CELLS, _FEWEST_ROWS = 1 << 19, 2048


def read_parquet(path: Path, options: ReadOptions) -> Table:
    with expecting("a Parquet file", path), parquet.ParquetFile(path) as file:
        rows = file.metadata.num_rows
        limits.require_at_most(rows * file.metadata.num_columns, limits.MAX_TABLE_CELLS, "cells")
        if not rows:
            raise InputError("It has a header but no rows of data. Export it again.")
        table = Table([tidy(name) for name in file.schema_arrow.names], rows)
        others = _read_numbers(file, table)
    for column, cells in others.items():
        _convert(cells, column, table, options)
    return table


def _read_numbers(file: parquet.ParquetFile, table: Table) -> dict[int, pa.ChunkedArray]:
    """Fill in the preview and the numbers, a batch at a time. Gives the other columns."""
    kinds, done = file.schema_arrow.types, 0
    numeric = [
        column
        for column, kind in enumerate(kinds)
        if (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))
        and not names.names_id(table.header[column])
    ]
    others: dict[int, list[pa.Array]] = {c: [] for c in sorted({*range(table.width)} - {*numeric})}
    grid = np.empty((table.rows, table.width), order="C" if table.width >= WIDE_FROM else "F")
    for batch in file.iter_batches(max(_BATCH_CELLS // table.width, _FEWEST_ROWS)):
        if not done:
            corner = [one[:PREVIEW_ROWS].to_pylist() for one in batch.columns[:PREVIEW_COLUMNS]]
            table.preview = preview_of(list(zip(*corner, strict=True)), table.header)
        for column, cells in enumerate(batch.columns):
            if column in others:
                others[column].append(cells)
            else:
                values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
                grid[done : done + len(batch), column] = values
        done += len(batch)
    if done != table.rows:
        raise ValueError(f"{done:,} of its {table.rows:,} rows are there")
    if table.width >= WIDE_FROM:
        table.grid = grid
    else:
        table.columns = {column: grid[:, column] for column in numeric}
    return {column: pa.chunked_array(parts) for column, parts in others.items()}


def _convert(cells: pa.ChunkedArray, column: int, table: Table, options: ReadOptions) -> None:
    kind, name, columns = cells.type, table.header[column], table.columns
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        columns[column] = pd.DatetimeIndex(cells.to_pandas(date_as_object=False))
        return
    if pa.types.is_duration(kind):
        columns[column] = pd.TimedeltaIndex(cells.to_pandas())
        return
    text = _as_text(cells, name)
    sample = {kind_of(cell) for cell in text.drop_null()[:20].to_pylist()}
    if sample == {Kind.DATE}:
        columns[column] = to_dates(text, options.day_first, table.place)[0]
    elif sample == {Kind.CLOCK}:
        columns[column] = to_clock(text, table.place)
    else:
        coded = text.fill_null("").dictionary_encode()
        columns[column] = text_column(coded.indices.to_numpy(), coded.dictionary.to_pylist())
        if sample - {Kind.EMPTY} == {Kind.NUMBER} and not names.names_role(name):
            columns[column] = table.numbers(column)


def _as_text(cells: pa.ChunkedArray, name: str) -> pa.Array:
    if getattr(cells.type, "storage_type", cells.type) == _UUID:
        stored = cells.cast(_UUID).to_pylist()
        return pa.array([one and str(UUID(bytes=one)) for one in stored], pa.string())
    try:
        return cells.cast(pa.string()).combine_chunks()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise InputError(
            f"Column {quoted(name)} holds {cells.type} in each cell. Save one value in each cell, "
            "as a number, a time or text."
        ) from None
