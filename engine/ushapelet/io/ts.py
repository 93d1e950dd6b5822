"""The .ts format of the UEA archive and the .tsf format of the Monash archive."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.keywords import incomplete, numbers_in, read_keyword_file, side_by_side
from ushapelet.io.options import NONE, ReadOptions
from ushapelet.io.problems import counted, quoted
from ushapelet.io.reading import Reading
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.dates import to_dates
from ushapelet.io.tables.layouts import read_series
from ushapelet.io.tables.table import Column, Table
from ushapelet.io.tables.words import label_array, text_of
from ushapelet.timebase import TimeBase, unit_seconds

_STAMPED = re.compile(r"\(([^()]*),([^(),]*)\)")
_OUTSIDE_BRACKETS = re.compile(r":(?![^()]*\))")
_FREQUENCIES = {
    **{f"{unit}ly": f"1_{unit}" for unit in ("year", "quarter", "month", "week", "hour", "minute")},
    "daily": "1_day",
    "half_hourly": "30_minutes",
}


def read_ts(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    file = read_keyword_file(path, options)
    stamped, has_class = file.says("timestamps"), file.says("classlabel")
    has_target = has_class or file.says("targetlabel")
    classes = {name.lower() for name in file.get("classlabel").split()[1:]}
    cases, targets = [], []
    for line, text in file.cases:
        parts = _OUTSIDE_BRACKETS.split(text) if stamped else text.split(":")
        if has_target:
            targets.append(parts.pop().strip())
            if not parts or "," in targets[-1] or not targets[-1]:
                raise incomplete(line, "does not end with a label")
            if classes and targets[-1].lower() not in {*classes, "?"}:
                raise incomplete(line, f"ends with {quoted(targets[-1])}, which @classLabel lacks")
        cases.append((line, parts))
        if len(parts) != len(cases[0][1]):
            raise incomplete(line, f"has {counted(len(parts), 'channel')}, not {len(cases[0][1])}")
    notes: tuple[str, ...] = ()
    if stamped:
        reading = _stamped(cases, options, path.stem)
        data, notes = reading.data, reading.notes
    else:
        series = [side_by_side([numbers_in(part, line) for part in parts]) for line, parts in cases]
        if file.says("equallength"):
            _require_equal(series, file.cases)
        data = Dataset.from_series(series)
    table = data.table
    if has_class:
        table.insert(1, "label", label_array(None if one == "?" else one for one in targets))
    elif has_target:
        table["target"] = [
            numbers_in(one, line)[0] for one, (line, _) in zip(targets, cases, strict=True)
        ]
    how = ("one per line", *(["labels from the end of each line"] if has_class else []))
    return Reading(data, how, notes, options=options)


def _require_equal(series: list[np.ndarray], cases: list[tuple[int, str]]) -> None:
    for one, (line, _) in zip(series, cases, strict=True):
        if len(one) != len(series[0]):
            raise incomplete(line, f"has {counted(len(one), 'value')}, not {len(series[0]):,}")


def _stamped(cases: list[tuple[int, list[str]]], options: ReadOptions, stem: str) -> Reading:
    """Pairs of (time, value) are a long table."""
    rows, values = [], []
    for number, (line, parts) in enumerate(cases, 1):
        for channel, part in enumerate(parts, 1):
            pairs = _STAMPED.findall(part)
            if not pairs or _STAMPED.sub("", part).strip(", "):
                raise incomplete(line, "is not made of (time,value) pairs")
            rows += [(line, number, f"channel {channel}", time) for time, _ in pairs]
            values.append(numbers_in(",".join(value for _, value in pairs), line))
    lines, ids, channels, times = zip(*rows, strict=True)
    table = Table(
        ["id", "kind", "time", "value"], len(rows), place=lambda row: f"line {lines[row]}"
    )
    moments: Column
    if kind_of(times[0]) is Kind.NUMBER:
        moments = text_of(times)
    else:
        moments = to_dates(pa.array(times), options.day_first, table.place)[0]
    table.columns = {0: text_of(ids), 1: text_of(channels), 2: moments, 3: np.concatenate(values)}
    kind = "kind" if len(cases[0][1]) > 1 else NONE
    fixed = replace(options, layout="long", id_column="id", time_column="time", kind_column=kind)
    return read_series(table, replace(fixed, label_column=NONE, value_columns=("value",)), stem)


def read_tsf(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    file = read_keyword_file(path, options)
    attributes = [
        [*rest.split(), "", ""][:2] for name, rest in file.keywords if name == "attribute"
    ]
    series, described = [], []
    for line, text in file.cases:
        *facts, values = text.split(":")
        if len(facts) != len(attributes) or not values or values.endswith(","):
            raise incomplete(
                line, f"does not hold {counted(len(attributes), 'attribute')} and a series"
            )
        series.append(numbers_in(values, line))
        described.append(facts)
    if file.says("equallength"):
        _require_equal(series, file.cases)
    columns: dict[str, Any] = {}
    for (name, kind), cells in zip(attributes, zip(*described, strict=True), strict=True):
        if kind == "date":
            stamps = pd.to_datetime(list(cells), format="%Y-%m-%d %H-%M-%S", errors="coerce")
            if stamps.hasnans:
                row = int(stamps.isna().argmax())
                raise InputError(
                    f"In line {file.cases[row][0]}, {quoted(cells[row])} is not a date. Write it "
                    "like 2024-01-31 14-30-00."
                )
            columns[name if "start" in columns else "start"] = stamps
        elif kind == "numeric" and name != "id":
            lines = [line for line, _ in file.cases]
            columns[name] = [numbers_in(*pair)[0] for pair in zip(cells, lines, strict=True)]
        else:
            columns[name if "id" in columns else "id"] = list(cells)
    frequency = file.get("frequency").lower()
    count, _, unit = _FREQUENCIES.get(frequency, frequency).partition("_")
    step = int(count) * (unit_seconds(unit) or 0) if count.isdecimal() else 0
    data = Dataset.from_series(series, time=TimeBase(step) if step else None, columns=columns)
    how = ("one per line", *([frequency.replace("_", " ")] if step else []))
    note = f"The last line, {file.cases[-1][0]}, has no line end. Check that it is not cut off."
    sure = file.ends_cleanly or file.says("equallength")
    return Reading(data, how, () if sure else (note,), options=options)
