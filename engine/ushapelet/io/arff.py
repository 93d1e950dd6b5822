"""Weka's ARFF: flat, or with one relational attribute that holds a series' channels.

SciPy's reader is not used: it refuses text attributes, and names no line when it fails.
"""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.keywords import (
    KeywordFile,
    incomplete,
    numbers_in,
    read_keyword_file,
    side_by_side,
)
from ushapelet.io.labels import with_labels
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import counted, quoted
from ushapelet.io.reading import Reading
from ushapelet.io.tables.dates import to_dates
from ushapelet.io.tables.layouts import read_series
from ushapelet.io.tables.table import Table, preview_of
from ushapelet.io.tables.words import text_of

_ATTRIBUTE = re.compile(r"""('[^']*'|"[^"]*"|[^\s{]*)\s*(.*)""")
_RELATIONAL = re.compile(r"""(.*?)(['"])([-+\d?.N][^'"]*)\2(.*)""")
_NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    file = read_keyword_file(path, options)
    if file.cases[0][1].startswith("{"):
        raise InputError("It is a sparse ARFF file. Save it with every value written out.")
    names, kinds, nested = _attributes(file)
    if "relational" in kinds:
        return _relational(file, names, kinds, nested, options)
    rows = [_cells(text, line, len(names)) for line, text in file.cases]
    table = Table(names, len(rows), preview=preview_of(rows, names))
    table.place = lambda row: f"line {file.cases[row][0]}"
    for column, kind in enumerate(kinds):
        if kind not in _NUMERIC:
            cells = [None if row[column] == "?" else row[column] for row in rows]
            dated = kind.startswith("date")
            table.columns[column] = (
                to_dates(pa.array(cells, pa.string()), options.day_first, table.place)[0]
                if dated
                else text_of(cells)
            )
            for row in rows:
                row[column] = "nan"
    lines = [line for line, _ in file.cases]
    grid = [numbers_in(",".join(row), line) for row, line in zip(rows, lines, strict=True)]
    for numbers, line in zip(grid, lines, strict=True):
        if len(numbers) != len(names):
            raise incomplete(line, "has a comma inside a number")
    table.grid = np.array(grid)
    if kinds[-1].startswith("{") and options.label_column is None:
        options = replace(options, label_column=table.names[-1])
    if not any(kind.startswith("date") for kind in kinds):
        options = replace(options, layout=options.layout or "rows")
    return read_series(table, options, path.stem, one_series)


def _attributes(file: KeywordFile) -> tuple[list[str], list[str], int]:
    """The names and types of the outer attributes, and the number of nested ones."""
    names, kinds, nested, inside = [], [], 0, False
    for keyword, rest in file.keywords:
        if keyword == "end":
            inside = False
        elif keyword == "attribute" and inside:
            nested += 1
        elif keyword == "attribute" and (match := _ATTRIBUTE.fullmatch(rest)):
            names.append(match[1].strip("'\""))
            kinds.append(match[2].partition("%")[0].strip().lower())
            inside = kinds[-1] == "relational"
    return names, kinds, nested


def _cells(text: str, line: int, count: int) -> list[str]:
    quote = "'" if re.search(r"(^|,)\s*'", text) else '"'
    try:
        cells = next(csv.reader([text], quotechar=quote, escapechar="\\", skipinitialspace=True))
    except csv.Error:
        raise incomplete(line, "has a quotation that is never closed") from None
    if len(cells) != count or not cells[-1]:
        raise incomplete(line, f"has {counted(sum(map(bool, cells)), 'value')}, not {count:,}")
    return [cell.strip() for cell in cells]


def _relational(
    file: KeywordFile, names: list[str], kinds: list[str], nested: int, options: ReadOptions
) -> Reading:
    series, rows = [], []
    for line, text in file.cases:
        match = _RELATIONAL.fullmatch(text)
        if match is None:
            raise incomplete(line, "has no series between quotation marks")
        rows.append(_cells(f"{match[1]}?{match[4]}", line, len(names)))
        channels = [numbers_in(part, line) for part in match[3].removesuffix("\\n").split("\\n")]
        if any(len(channel) != nested for channel in channels):
            raise incomplete(line, f"has a channel without {counted(nested, 'value')}")
        one = side_by_side(channels)
        present = np.flatnonzero(~np.isnan(one).all(axis=1))
        series.append(one[: present[-1] + 1 if len(present) else 0])
    ids = [row[0] for row in rows] if kinds[0] != "relational" else None
    reading = Reading(Dataset.from_series(series, ids=ids), ("one per line",), options=options)
    if kinds[-1] == "relational":
        return reading
    labels = [None if row[-1] == "?" else row[-1] for row in rows]
    return with_labels(reading, labels, f"labels from {quoted(names[-1])}")
