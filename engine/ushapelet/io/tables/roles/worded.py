"""Values that are written with words or signs: True, off, 1.5 °C, <0.1."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.errors import InputError
from ushapelet.io.problems import quoted
from ushapelet.io.tables import names
from ushapelet.io.tables.cells import STATES, BadCell, Kind, find_spelling, kind_of, to_numbers
from ushapelet.io.tables.roles.assignment import SHORTEST_SERIES, Roles
from ushapelet.io.tables.table import Table

_SAMPLE_TEXTS = 200
# A "no" or an "on" in a few lines of prose is not a series.
_FEWEST_STATES = 3
_STATES_READ = "true, on and yes as 1, their opposites as 0"
_MARKED_NUMBER = re.compile(r"[<>≤≥~≈]=? ?-?[\d.,]+|\[+ ?-?[\d.]+|-?[\d.]+ ?\]+")


def read_plainly_worded_values(roles: Roles) -> None:
    """Before the layout is known: the columns that cannot be ids or labels."""
    table, numeric = roles.table, roles.numeric()
    chosen = [column for column in roles.values if table.holds(column, pd.Categorical)]
    if not numeric and not roles.time:
        chosen += _unnamed_text(roles)
    elif roles.named and not roles.time and len(numeric) < SHORTEST_SERIES:
        samples = names.are_sample_numbers([table.header[column] for column in numeric])
        chosen += [] if samples else [i for i in _unnamed_text(roles) if _alternates(table, i)]
    for column in chosen:
        _convert(table, column)


def read_worded_values(roles: Roles) -> None:
    """Text that has found no role is read as values, or refused, where it holds numbers."""
    table = roles.table
    if roles.options.value_columns:
        return
    for column in _unnamed_text(roles):
        if roles.layout == "rows" or not _changes_within_series(roles, column):
            _refuse_marked_numbers(table, column)
            if roles.layout == "columns" and _as_numbers(table, column):
                roles.notes.append(f"Left out for never changing: {table.title(column)}.")
        elif not _convert(table, column):
            _refuse_numbers_among_text(roles, column)
    for guessed, given in (
        (roles.id, roles.options.id_column),
        (roles.label, roles.options.label_column),
    ):
        if guessed is not None and given is None and not names.names_role(table.header[guessed]):
            _refuse_marked_numbers(table, guessed)


def _unnamed_text(roles: Roles) -> list[int]:
    return [column for column in roles.text() if not names.names_role(roles.table.header[column])]


def _texts(table: Table, column: int) -> list[str]:
    """The first of the distinct texts, without those that mean a missing value."""
    cells = table[column]
    distinct = cells.categories[:_SAMPLE_TEXTS] if isinstance(cells, pd.Categorical) else []
    return [text for text in distinct if kind_of(text) is not Kind.EMPTY]


def _alternates(table: Table, column: int) -> bool:
    """Whether a text comes back after another, as no id of stacked series does."""
    codes = pd.Categorical(table[column]).codes
    return bool(np.count_nonzero(np.diff(codes)) > codes.max())


def _changes_within_series(roles: Roles, column: int) -> bool:
    table = roles.table
    keys = [key for key in (roles.id, *roles.sub_ids) if key is not None]
    if not keys:
        return len(_texts(table, column)) > 1
    if not _as_numbers(table, column) and not any(map(_is_numeric, _texts(table, column))):
        return False
    pairs = pd.DataFrame({i: table[i] for i in (*keys, column)}).drop_duplicates()
    return bool(pairs.duplicated(keys).any())


def _as_numbers(table: Table, column: int) -> tuple[np.ndarray, str] | None:
    """The number of each distinct text and their unit, for states or amounts in one unit."""
    texts = _texts(table, column)
    if not all(text.lower() in STATES or names.split_quantity(text) for text in texts):
        return None
    distinct = list(pd.Categorical(table[column]).categories)
    known = np.array([kind_of(text) is not Kind.EMPTY for text in distinct], dtype=bool)
    texts = [text for text, filled in zip(distinct, known, strict=True) if filled]
    numbers = np.full(len(distinct) + 1, np.nan)
    if texts and all(text.lower() in STATES for text in texts):
        numbers[:-1][known] = [STATES[text.lower()] for text in texts]
        return numbers, ""
    parts = [part for text in texts if (part := names.split_quantity(text))]
    if len(parts) < len(texts) or len({unit for _, unit in parts}) != 1:
        return None
    amounts = [amount for amount, _ in parts]
    spelling = table.spelling if table.spelling.certain else find_spelling(amounts, "")
    try:
        numbers[:-1][known] = to_numbers(pa.array(amounts), spelling)
    except BadCell:
        return None
    return numbers, parts[0][1]


def _convert(table: Table, column: int) -> bool:
    found = _as_numbers(table, column)
    if found is None:
        return False
    numbers, unit = found
    values = numbers[pd.Categorical(table[column]).codes]
    if not unit and np.count_nonzero(~np.isnan(values)) < _FEWEST_STATES:
        return False
    table.columns[column] = values
    if unit:
        table.units[column] = unit
    elif _STATES_READ not in table.how:
        table.how.append(_STATES_READ)
    return True


def _is_numeric(text: str) -> bool:
    plain = kind_of(text) is Kind.NUMBER
    return plain or bool(_MARKED_NUMBER.fullmatch(text) or names.split_quantity(text))


def _refuse_marked_numbers(table: Table, column: int) -> None:
    texts = _texts(table, column)
    marked = [text for text in texts if _MARKED_NUMBER.fullmatch(text)]
    # "<50" and ">50" alone are classes.
    measured = len(marked) < len(texts) or any(re.search(r"[.\[\]]", text) for text in marked)
    if marked and measured and all(map(_is_numeric, texts)):
        raise _not_values(table, column, marked[0])


def _refuse_numbers_among_text(roles: Roles, column: int) -> None:
    table = roles.table
    texts = _texts(table, column)
    numeric = list(filter(_is_numeric, texts))
    words = [text for text in texts if kind_of(text) is not Kind.NUMBER]
    if words and 2 * len(numeric) >= len(texts):
        raise _not_values(table, column, words[0])
    if words and (numeric or any(text.lower() in STATES for text in words)):
        roles.notes.append(f"Left out for holding text among its values: {table.title(column)}.")


def _not_values(table: Table, column: int, text: str) -> InputError:
    row = int(np.argmax(table[column] == text))
    return InputError(
        f"In {table.place(row)}, {table.title(column)} holds {quoted(text)}, which is not a plain "
        'number. Write the column as numbers in one unit, or set "value_columns" to leave it out.'
    )
