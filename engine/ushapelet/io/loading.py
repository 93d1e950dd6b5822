"""`read` and `load`: from paths and corrections to a Dataset."""

import os
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ushapelet.checks import user_path
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.combine import combine
from ushapelet.io.files import File, find_files
from ushapelet.io.formats import read_file, read_table
from ushapelet.io.labels import match_labels
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import about
from ushapelet.io.reading import Reading, ReadingWarning
from ushapelet.timebase import TimeBase

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MISSING_CODES = (-9999.0, -999.0, -99999.0, -999.9, -9999.9, -99.99)
_SCANNED_SAMPLES = 1 << 20


def read(source: Source, **options: Any) -> Reading:
    """Read a file, a folder, a zip archive or a list of them, and say how it was understood.

    `options` are the fields of `ReadOptions`. Raises `ChoiceNeeded` where a file can be read in
    several ways, and `InputError` where it cannot be read.
    """
    given = ReadOptions.from_mapping(options)
    # The series' decimal comma says nothing of a table of labels, but a point settles "1,7".
    of_labels = ReadOptions(encoding=given.encoding, decimal="." if given.decimal == "." else None)
    with ExitStack() as scratch:
        selection = find_files(_paths(source), scratch, of_labels)
        reading = _read_files(selection.files, given)
        labels, notes = selection.labels, selection.notes
        if given.labels:
            labels = find_files(_paths(given.labels), scratch).files[0]
            if (unused := selection.labels) and not unused.path.samefile(labels.path):
                notes = [*notes, f"{unused.name} was left out, as a second table of labels."]
        if labels:
            with about(str(labels.name)):
                table = read_table(labels.path, of_labels)
                reading = match_labels(reading, table, labels.name.name)
    reading = _with_missing(reading, given.missing)
    return replace(
        reading,
        notes=(*notes, *reading.notes),
        choices={**reading.choices, "rate": [], "missing": []},
    )


def load(source: Source, **options: Any) -> Dataset:
    """The series in a file, a folder, a zip archive or a list of them.

    `options` correct the reading, as in `ushapelet.io.read`, whose notes become warnings here.
    """
    reading = read(source, **options)
    for note in reading.notes:
        warnings.warn(note, ReadingWarning, stacklevel=2)
    return reading.data


def _paths(source: Any) -> list[Path]:
    several = isinstance(source, Iterable) and not isinstance(source, str | bytes)
    paths = list(source) if several else [source]
    if not paths or not all(isinstance(path, str | os.PathLike) and str(path) for path in paths):
        raise InputError("Give the path of a file or a folder, or a list of such paths.")
    return [user_path(path) for path in paths]


def _read_files(files: list[File], options: ReadOptions) -> Reading:
    readings: list[Reading] = []
    samples = 0
    for file in files:
        with about(str(file.name)):
            reading = read_file(file.path, options, one_series=len(files) > 1)
        if options.rate:
            data = replace(reading.data, time=TimeBase(1 / options.rate), stamps=None)
            reading = replace(
                reading, data=data, how=(*reading.how, f"rate set to {options.rate:g} Hz")
            )
        # Only the first is shown, and the others would be most of a small file's memory.
        readings.append(replace(reading, preview=None, choices={}) if readings else reading)
        samples += reading.data.values.size
        limits.check_samples(samples)
    if len(files) > 1:
        return combine(files, readings, options)
    table = reading.data.table.assign(source=str(files[0].name))
    return replace(reading, data=replace(reading.data, table=table))


def _with_missing(reading: Reading, code: float | None) -> Reading:
    """Apply a code for missing values, or point out a value that looks like one."""
    values = reading.data.values
    if code is not None:
        values = np.where(values == values.dtype.type(code), np.nan, values)
        return replace(reading, data=replace(reading.data, values=values))
    sample = values[:: max(1, values.size // _SCANNED_SAMPLES)]
    lowest = float(np.fmin.reduce(sample, axis=None))
    if round(lowest, 2) in _MISSING_CODES and not (sample[sample != lowest] < lowest / 2).any():
        note = (
            f"The value {lowest:g} lies far below all others, like a code for a missing value. "
            f'If it is one, set "missing" to {lowest:g}.'
        )
        return replace(reading, notes=(*reading.notes, note))
    return reading
