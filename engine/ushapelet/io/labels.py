"""Give series their labels, also from a second table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ushapelet.errors import InputError
from ushapelet.io.problems import listed, quoted
from ushapelet.io.reading import Reading
from ushapelet.io.tables import names
from ushapelet.io.tables.roles.guesses import is_whole
from ushapelet.io.tables.table import Table
from ushapelet.io.tables.words import label_array

_EXAMINED_COLUMNS = 50


def with_labels(reading: Reading, labels: Iterable[object], how: str) -> Reading:
    table = reading.data.table.drop(columns="label", errors="ignore")
    table.insert(1, "label", label_array(labels))
    kept = [clause for clause in reading.how if not clause.startswith("labels from")]
    return replace(reading, data=replace(reading.data, table=table), how=(*kept, how))


def holds_labels(table: Table) -> bool:
    """Whether its rows describe series, rather than hold samples."""
    header, columns = table.header, range(min(table.width, _EXAMINED_COLUMNS))
    text = [i for i in columns if table.holds(i, pd.Categorical)]
    numeric = [i for i in columns if table.holds(i, np.ndarray)]
    distinct = [i for i in columns if len(table.groups(i)[1]) > table.rows / 2]
    samples = [header[i] or "0" for i in numeric if not names.names_role(header[i])]
    if names.are_sample_numbers(samples):
        return False
    if any(i in text or names.names_id(header[i]) for i in distinct):
        return True
    timed = len(text) + len(numeric) < len(columns) or any(map(names.names_time, header))
    if timed or not all(is_whole(np.nan_to_num(table.numbers(i))) for i in numeric):
        return False
    # Text and whole numbers are left: labels that say so, or that follow the series' numbers.
    numbered = table.width == 2 and distinct[:1] == [0]
    return bool(text) or numbered or any(map(names.names_label, header))


def match_labels(reading: Reading, table: Table, name: str) -> Reading:
    """Label each series from the row of `table` that holds its id, or its file's name."""
    if table.width < 2:
        raise InputError("A table of labels needs two columns: the series' id and its label.")
    columns = [table.texts(column) for column in range(min(table.width, _EXAMINED_COLUMNS))]
    ids = reading.data.ids
    spellings = [ids, [one.rpartition("/")[2] for one in ids]]
    if "source" in reading.data.table:
        sources = reading.data.table["source"].tolist()
        spellings += [sources, [one.rpartition("/")[2] for one in sources]]
    pairs = [(column, own) for column in range(len(columns)) for own in spellings]

    def merit(pair: tuple[int, list[str]]) -> tuple[bool, int]:
        shared = len(set(columns[pair[0]]) & set(pair[1]))
        return shared > 0 and names.names_id(table.header[pair[0]]), shared

    key, own = max(pairs, key=merit)
    if not merit((key, own))[1]:
        raise InputError(
            f"None of its columns holds the series' ids, which are {listed(ids, 3)}. Give each "
            "row the id of its series."
        )
    others = [column for column in range(len(columns)) if column != key]
    named = [column for column in others if names.names_label(table.header[column])]
    filled = [i for i in others if any(columns[i]) and (table.header[i] or not any(table.header))]
    if not named and len(filled) != 1:
        raise InputError('It is not clear which column holds the labels. Name that one "label".')
    found: dict[str | None, str | None] = {}
    for row, (one, label) in enumerate(
        zip(columns[key], columns[(named or filled)[0]], strict=True)
    ):
        if one is not None and found.setdefault(one, label) != label:
            raise InputError(
                f"In {table.place(row)}, {quoted(one)} gets a second, different label. Keep one."
            )
    reading = with_labels(reading, [found.get(one) for one in own], f"labels from {name}")
    reading = replace(reading, notes=(*reading.notes, *(f"{name}: {note}" for note in table.notes)))
    if missing := [
        one for one, spelled in zip(ids, own, strict=True) if found.get(spelled) is None
    ]:
        note = f"{name} has no label for {len(missing):,} series: {listed(missing, 3)}."
        return replace(reading, notes=(*reading.notes, note))
    return reading
