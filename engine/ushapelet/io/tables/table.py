"""A table of typed columns, whatever file it came from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.errors import InputError
from ushapelet.io.problems import listed, quoted
from ushapelet.io.tables.cells import BadCell, Spelling, to_numbers
from ushapelet.io.tables.words import tidy, without_slips

# Numbers, text, timestamps, or times of day.
Column: TypeAlias = np.ndarray | pd.Categorical | pd.DatetimeIndex | pd.TimedeltaIndex

PREVIEW_ROWS = 30
PREVIEW_COLUMNS = 30


@dataclass(eq=False)
class Table:
    """Column `i` is `columns[i]` or else `grid[:, i]`, so that wide tables stay one array.

    header    the names as written, "" where a column has none
    place     names a row for a message, such as "line 12"
    resolved  the options that the file's reader decided, with `choices` to change them
    """

    header: list[str]
    rows: int
    columns: dict[int, Column] = field(default_factory=dict)
    grid: np.ndarray | None = None
    units: dict[int, str] = field(default_factory=dict)
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    spelling: Spelling = field(default_factory=Spelling)
    how: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    preview: pd.DataFrame | None = None
    resolved: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.names = column_names(self.header)

    @property
    def width(self) -> int:
        return len(self.header)

    def __getitem__(self, column: int) -> Column:
        if self.grid is None or column in self.columns:
            return self.columns[column]
        return self.grid[:, column]

    def holds(self, column: int, kind: type) -> bool:
        return (
            isinstance(self.columns[column], kind) if column in self.columns else kind is np.ndarray
        )

    def title(self, column: int) -> str:
        """A column as a sentence names it."""
        return quoted(self.names[column]) if self.header[column] else self.names[column]

    def numbers(self, column: int) -> np.ndarray:
        cells = self[column]
        if isinstance(cells, np.ndarray):
            return cells
        if not isinstance(cells, pd.Categorical):
            raise InputError(f"{self.title(column)} holds times, not values. Choose another.")
        try:
            distinct = to_numbers(pa.array(list(cells.categories), pa.string()), self.spelling)
        except BadCell as bad:
            row = int(np.argmax(cells.codes == bad.position))
            raise not_a_number(self.place(row), self.title(column), bad.text) from None
        return np.append(distinct, np.nan)[cells.codes]

    def matrix(self, columns: Sequence[int]) -> np.ndarray:
        """The numbers of `columns` as (row, column): a view where that is possible."""
        if self.grid is not None and self.columns.keys().isdisjoint(columns):
            adjacent = (np.diff(columns) == 1).all()
            return self.grid[:, slice(columns[0], columns[-1] + 1) if adjacent else list(columns)]
        if len(columns) == 1:
            return self.numbers(columns[0])[:, np.newaxis]
        return np.stack([self.numbers(column) for column in columns]).T

    def texts(self, column: int) -> np.ndarray:
        """Each cell as text, None where empty."""
        codes, distinct = self.groups(column)
        return np.array([*distinct, None], dtype=object)[codes]

    def groups(self, column: int) -> tuple[np.ndarray, list[str]]:
        """A code for each row (-1 where empty) and the text of each code, in order of arrival."""
        cells = self[column]
        if isinstance(cells, pd.Categorical):
            cells, slips = without_slips(cells)
            self.columns[column] = cells
            if slips:
                pairs = ", ".join(
                    f"{quoted(a)} as {quoted(b)}" for a, b in islice(slips.items(), 3)
                )
                self.notes.append(
                    f"In {self.title(column)}, rare spellings were read as the usual one: {pairs}."
                )
            return cells.codes, cells.categories.tolist()
        codes, distinct = pd.factorize(cells)
        if isinstance(cells, np.ndarray):
            return codes, [f"{number:.15g}" for number in distinct]
        return codes, list(distinct.astype(str))


def not_a_number(place: str, column: str, text: str) -> InputError:
    return InputError(
        f"In {place}, {column} holds {quoted(text)}, which is not a number as the rest are "
        "written. Correct the cell, or empty it to mark a missing value."
    )


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for each column."""
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        name = name or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def find_name(names: Sequence[str], wanted: str, thing: str = "column") -> int:
    """The position of a name given in any letter case, or of a number counted from 1."""
    if wanted in names:
        return names.index(wanted)
    folded = tidy(wanted).casefold()
    for position, name in enumerate(names):
        if name.casefold() == folded:
            return position
    number = re.fullmatch(rf"(?:{thing} )?([0-9]{{1,9}})", folded)
    if number and 1 <= int(number[1]) <= len(names):
        return int(number[1]) - 1
    raise InputError(f"It has no {thing} {quoted(wanted)}. Choose from {listed(names, 12)}.")


def preview_of(
    rows: Sequence[Sequence[object]] | np.ndarray, header: Sequence[str] = ()
) -> pd.DataFrame:
    """The top left corner as text, with rows numbered from 1."""
    corner = [[str(cell) for cell in row[:PREVIEW_COLUMNS]] for row in rows[:PREVIEW_ROWS]]
    width = max(map(len, corner))
    names = column_names([*header[:width], *[""] * width][:width])
    padded = [row + [""] * (width - len(row)) for row in corner]
    return pd.DataFrame(padded, index=range(1, len(corner) + 1), columns=names)
