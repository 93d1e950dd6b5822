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
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.dates import to_clock, to_dates
from ushapelet.io.tables.table import PREVIEW_COLUMNS, PREVIEW_ROWS, Column, Table, preview_of
from ushapelet.io.tables.words import text_column, tidy

_UUID = pa.binary(16)


def read_parquet(path: Path, options: ReadOptions) -> Table:
    with expecting("a Parquet file", path), parquet.ParquetFile(path) as file:
        cells = file.metadata.num_rows * file.metadata.num_columns
        limits.require_at_most(cells, limits.MAX_TABLE_CELLS, "cells")
        stored = file.read()
    if not stored.num_rows:
        raise InputError("It has a header but no rows of data. Export it again.")
    header = [tidy(name) for name in stored.column_names]
    corner = [one[:PREVIEW_ROWS].to_pylist() for one in stored.columns[:PREVIEW_COLUMNS]]
    table = Table(
        header, stored.num_rows, preview=preview_of(list(zip(*corner, strict=True)), header)
    )
    for column, cells in enumerate(stored.columns):
        table.columns[column] = _column(cells, header[column], table, options)
    return table


def _column(cells: pa.ChunkedArray, name: str, table: Table, options: ReadOptions) -> Column:
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return pd.DatetimeIndex(cells.to_pandas(date_as_object=False))
    if pa.types.is_duration(kind):
        return pd.TimedeltaIndex(cells.to_pandas())
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if numeric and not names.names_id(name):
        return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy())
    text = _as_text(cells, name)
    sample = {kind_of(cell) for cell in text.drop_null()[:20].to_pylist()}
    if sample == {Kind.DATE}:
        return to_dates(text, options.day_first, table.place)[0]
    if sample == {Kind.CLOCK}:
        return to_clock(text, table.place)
    coded = text.fill_null("").dictionary_encode()
    column = table.columns[len(table.columns)] = text_column(
        coded.indices.to_numpy(), coded.dictionary.to_pylist()
    )
    is_values = sample - {Kind.EMPTY} == {Kind.NUMBER} and not names.names_role(name)
    return table.numbers(len(table.columns) - 1) if is_values else column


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
