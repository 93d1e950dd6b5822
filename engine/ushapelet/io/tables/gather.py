"""Parse a text table's blocks on threads, and join them without holding the data twice."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ushapelet.io import limits
from ushapelet.io.tables.blocks import NAMES, STAMPS, Misfit, Parsed, Plan, parse_block
from ushapelet.io.tables.cells import MISSING
from ushapelet.io.tables.table import Column
from ushapelet.io.tables.words import text_column

_THREADS = min(os.cpu_count() or 1, 6)
_SMALL = 1 << 20  # bytes, for which a thread costs more than it saves
_GRID = -1


class Gathered:
    """The rows so far. Arrays are sized by an estimate; pages never written cost no memory."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.rows = 0
        self.short_rows: list[int] = []
        self.empty_lines = 0
        self._arrays: dict[int, np.ndarray] = {}
        self._texts: dict[int, list[pa.Array]] = {column: [] for column in plan.types}
        self._ends: list[int] = []

    def add(self, parsed: Parsed, blocks_expected: float) -> None:
        end = self.rows + parsed.rows
        limits.require_at_most(end * self.plan.width, limits.MAX_TABLE_CELLS, "cells")
        pieces = {} if parsed.grid is None else {_GRID: parsed.grid}
        for column, cells in parsed.columns.items():
            if isinstance(cells, np.ndarray):
                pieces[column] = cells
            elif cells.type == STAMPS:
                pieces[column] = cells.to_numpy(zero_copy_only=False)
            elif cells.type == NAMES:
                pieces[column] = cells.indices.to_numpy()
                self._texts[column].append(cells.dictionary)
            else:
                self._texts[column].append(cells)
        for column, piece in pieces.items():
            array = self._arrays.get(column, piece[:0])
            if len(array) < end:
                hoped = min(parsed.rows * blocks_expected, limits.MAX_TABLE_CELLS / self.plan.width)
                size = max(int(hoped), end if not self.rows else 2 * end)
                larger = np.empty((size, *piece.shape[1:]), piece.dtype)
                larger[: self.rows] = array[: self.rows]
                array = larger
            if parsed.rows:
                array[self.rows : end] = piece
            self._arrays[column] = array
        if parsed.short_rows is not None:
            self.short_rows += (self.rows + parsed.short_rows).tolist()
        self.empty_lines += parsed.empty_lines
        self.rows = end
        self._ends.append(end)

    @property
    def grid(self) -> np.ndarray | None:
        return self._arrays[_GRID][: self.rows] if self.plan.wide else None

    def column(self, column: int) -> Column:
        array = self._arrays[column][: self.rows]
        kind = self.plan.types.get(column)
        if kind == STAMPS:
            return pd.DatetimeIndex(array, copy=False)
        if kind != NAMES:
            return array
        # Each block numbered its own names.
        merged = pa.concat_arrays(self._texts[column]).dictionary_encode()
        renumbered = merged.indices.to_numpy()
        start = offset = 0
        for end, names in zip(self._ends, self._texts[column], strict=True):
            array[start:end] = renumbered[offset:].take(array[start:end])
            start, offset = end, offset + len(names)
        return text_column(array, merged.dictionary.to_pylist())

    def text(self, column: int) -> pa.ChunkedArray:
        """A column of dates or times as written, null where missing."""
        cells = pa.chunked_array(self._texts.pop(column))
        missing = pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(cells)), pa.array(MISSING))
        return pc.if_else(missing, None, cells)


def gather(blocks: Iterable[bytes], plan: Plan, size: int) -> Gathered:
    gathered = Gathered(plan)
    waiting: deque[tuple[Callable[[], Parsed], int]] = deque()

    def take_next() -> None:
        result, length = waiting.popleft()
        try:
            parsed = result()
        except Misfit as misfit:
            misfit.row += gathered.rows
            raise
        gathered.add(parsed, 1.25 * size / max(length, 1))

    with ThreadPoolExecutor(_THREADS) as pool:
        for block in blocks:
            parse = partial(parse_block, block, plan)
            waiting.append((pool.submit(parse).result if size > _SMALL else parse, len(block)))
            if len(waiting) > _THREADS + 1:
                take_next()
        while waiting:
            take_next()
    return gathered
