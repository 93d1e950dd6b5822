"""Series from arrays: .npy files, and the named arrays of .npz and .mat files."""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.labels import with_labels
from ushapelet.io.options import NONE, ReadOptions
from ushapelet.io.problems import expecting, listed, quoted
from ushapelet.io.reading import ChoiceNeeded, Reading
from ushapelet.io.tables import names
from ushapelet.io.tables.layouts import read_series
from ushapelet.io.tables.roles.rows import ARCHIVE_NAME
from ushapelet.io.tables.table import Table, find_name, preview_of
from ushapelet.timebase import TimeBase

# A cell array of MATLAB is a list.
Variable = np.ndarray | list[np.ndarray]

_DATA_NAMES = ("x", "data", "series", "signal", "signals", "values")
_RATE_NAMES = ("fs", "sr", "rate", "srate", "sfreq", "samplerate", "samplingrate", "fsample")
_PICKLED = (
    "It holds Python objects, which could run code and are never loaded. Save plain numbers, "
    "with NaN to pad short series."
)


def read_npy(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    with expecting("a NumPy array", path):
        with path.open("rb") as file:
            if _holds_objects(file):
                raise InputError(_PICKLED)
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    limits.check_samples(array.size)
    return _from_array(array, options, path.stem, one_series)


def read_npz(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    variables: dict[str, Variable] = {}
    pickled = []
    with expecting("a NumPy archive", path), zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(one.file_size for one in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            with archive.open(name) as member:
                if _holds_objects(member):
                    pickled.append(name.removesuffix(".npy"))
                    continue
                member.seek(0)
                array = np.lib.format.read_array(member, allow_pickle=False)
            variables[name.removesuffix(".npy")] = array
    if any(name.lower() in _DATA_NAMES for name in pickled) or (pickled and not variables):
        raise InputError(_PICKLED)
    reading = from_variables(variables, options, path.stem, one_series)
    note = f"Left out for holding Python objects, which could run code: {listed(pickled)}."
    return replace(reading, notes=(*reading.notes, note)) if pickled else reading


def _holds_objects(file: Any) -> bool:
    old = np.lib.format.read_magic(file) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, dtype = read(file)
    limits.check_samples(np.prod(shape, dtype=float))
    return dtype.hasobject


def from_variables(
    variables: Mapping[str, Variable], options: ReadOptions, stem: str, one_series: bool
) -> Reading:
    """The series of one variable, with the labels, ids, times and rate that lie beside it."""
    variables = dict(variables)
    numeric = [name for name, value in variables.items() if _is_numeric(value)]
    joined = _join_splits(variables, numeric)
    candidates = [*joined, *numeric]
    if not candidates:
        raise InputError("It holds no array of numbers. Save the series as a numeric matrix.")
    if options.variable:
        name = candidates[find_name(candidates, options.variable, "variable")]
    else:
        name = _likeliest(joined or numeric, variables)
    chosen = variables.pop(name)
    shape = (len(chosen),) if isinstance(chosen, list) else np.shape(chosen)
    several = isinstance(chosen, list) or np.squeeze(chosen).ndim > 1

    def beside(is_wanted: Any, sizes: tuple[int, ...]) -> tuple[str, np.ndarray] | None:
        found = [
            (other, np.ravel(value))
            for other, value in variables.items()
            if is_wanted(_bare(other)) and isinstance(value, np.ndarray)
            if value.size in sizes and np.squeeze(value).ndim <= 1
        ]
        return min(found, key=lambda one: _split(one[0]) != _split(name), default=None)

    labels = beside(_names_labels, shape[:2]) if several and options.label_column is None else None
    times = beside(_names_times, shape) if options.time_column is None else None
    given = options
    if labels:
        layout = "columns" if len(shape) == 2 and len(labels[1]) != shape[0] else None
        options = replace(options, label_column=NONE, layout=options.layout or layout)
    if times and not isinstance(chosen, list) and len(shape) <= 2 and times[1].dtype.kind in "fiu":
        reading = _beside_times(chosen, times, options, stem, one_series)
    else:
        reading = _from_array(chosen, options, stem, one_series)
    reading = replace(reading, how=(*reading.how, f"variable {quoted(name)}"))
    data = reading.data
    if ids := beside(lambda other: other in ("id", "ids", "names"), (len(data),)):
        ending = ".0" if ids[1].dtype.kind == "f" else ""
        texts = [one.removesuffix(ending) for one in ids[1].astype(str).tolist()]
        data = replace(data, table=data.table.assign(id=texts))
    rate = beside(lambda other: other.replace("_", "") in _RATE_NAMES, (1,))
    if rate and rate[1].dtype.kind in "fiu" and 0 < rate[1][0] < np.inf:
        data = replace(data, time=TimeBase(1 / float(rate[1][0])))
    reading = replace(
        reading,
        data=data,
        options=replace(
            reading.options,
            variable=name,
            label_column=given.label_column if labels else reading.options.label_column,
            time_column=given.time_column,
        ),
        choices={**reading.choices, **({"variable": candidates} if len(candidates) > 1 else {})},
    )
    if labels and len(labels[1]) == len(data):
        values = labels[1].astype(str) if labels[1].dtype.kind == "S" else labels[1]
        return with_labels(reading, values.tolist(), f"labels from {quoted(labels[0])}")
    return reading


def _split(name: str) -> list[str]:
    return re.findall("train|test", name.lower())


def _bare(name: str) -> str:
    """ "data.X_train + data.X_test" as "x"."""
    return re.sub("_?(train|test)_?", "", name.partition(" + ")[0].rpartition(".")[2].lower())


def _names_labels(name: str) -> bool:
    return name in ("y", "targets") or names.names_label(name)


def _names_times(name: str) -> bool:
    return name == "t" or names.names_time(name)


def _is_numeric(value: Variable) -> bool:
    return isinstance(value, list) or (value.dtype.kind in "fiubc" and value.size > 1)


def _join_splits(variables: dict[str, Variable], numeric: list[str]) -> list[str]:
    """Add "X_train + X_test" for each such pair, and return the names of the numeric ones."""
    joined = []
    for train in [name for name in variables if _split(name) == ["train"]]:
        wanted = train.lower().replace("train", "test")
        test = next((name for name in variables if name.lower() == wanted), None)
        first, second = variables[train], variables.get(test or "")
        if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
            if _names_labels(_bare(train)):
                first, second = first.ravel(), second.ravel()
            if (
                first.ndim
                and first.shape[1:] == second.shape[1:]
                and first.dtype.kind == second.dtype.kind
            ):
                variables[f"{train} + {test}"] = np.concatenate([first, second])
                joined += [f"{train} + {test}"] if train in numeric else []
    return joined


def _likeliest(candidates: list[str], variables: Mapping[str, Variable]) -> str:
    def is_vector(name: str) -> bool:
        value = variables[name]
        return not isinstance(value, list) and np.squeeze(value).ndim == 1

    left = [name for name in candidates if not _names_times(_bare(name))] or candidates
    if not all(map(is_vector, left)):
        sizes = {
            n
            for name in left
            if not is_vector(name)
            for n in (len(variables[name]), *getattr(variables[name], "shape", ()))
        }
        # A vector that matches a side of a matrix describes that matrix.
        left = [
            name for name in left if not is_vector(name) or np.size(variables[name]) not in sizes
        ]
        left = [name for name in left if _bare(name) in _DATA_NAMES] or left
    if len(left) > 1:
        raise ChoiceNeeded(
            f'It holds several arrays: {listed(left)}. Set "variable" to one.', "variable", left
        )
    return left[0]


def _beside_times(
    array: np.ndarray, times: tuple[str, np.ndarray], options: ReadOptions, stem: str, one: bool
) -> Reading:
    name, ticks = times
    matrix = np.atleast_2d(_real(array))
    matrix = matrix.T if matrix.shape[1] == len(ticks) else matrix
    header = [""] * matrix.shape[1] + [name.rpartition(".")[2]]
    table = Table(header, len(ticks), {len(header) - 1: ticks.astype(float)}, matrix)
    values = tuple(table.names[:-1])
    fixed = replace(options, layout="columns", time_column=table.names[-1], value_columns=values)
    reading = read_series(table, fixed, stem, one)
    kept = {k: v for k, v in reading.choices.items() if k in ("as_channels", "time_unit")}
    return replace(reading, options=options, choices=kept)


def _real(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "fiub":
        raise InputError(f"It holds values of type {array.dtype}. Save real numbers only.")
    return array if array.dtype in (np.float32, np.float64) else array.astype(float)


def _from_array(array: Variable, options: ReadOptions, stem: str, one_series: bool) -> Reading:
    if isinstance(array, list):
        cells = [np.atleast_1d(np.squeeze(_real(cell))) for cell in array]
        if all(
            cell.ndim == 2 and cell.shape[0] == cells[0].shape[0] < cell.shape[1] for cell in cells
        ):
            cells = [cell.T for cell in cells]
        return Reading(Dataset.from_series(cells), ("one per cell",), options=options)
    if array.size < 2:
        raise InputError("It holds no series, at most a single value. Save an array of values.")
    if array.dtype.names and array.ndim == 1:
        columns = {i: _real(array[name]) for i, name in enumerate(array.dtype.names)}
        return read_series(
            Table(list(array.dtype.names), len(array), dict(columns)), options, stem, one_series
        )
    array = _real(array)
    if array.ndim > 2:
        # A series has more samples than channels, whichever of the two comes first.
        layout = options.layout or ("rows" if array.shape[1] < array.shape[2] else "columns")
        order = "channel, time" if layout == "rows" else "time, channel"
        return Reading(
            Dataset.from_series(array.swapaxes(1, 2) if layout == "rows" else array),
            (f"as (series, {order})",),
            options=replace(options, layout=layout),
            choices={"layout": ["rows", "columns"]},
        )
    matrix = array.reshape(-1, 1) if array.ndim == 1 or len(array) == 1 else array
    if one_series and options.layout is None and not ARCHIVE_NAME.fullmatch(stem):
        matrix = matrix.T if matrix.shape[0] < matrix.shape[1] else matrix
        options = replace(options, layout="columns")
    table = Table([""] * matrix.shape[1], len(matrix), grid=matrix, preview=preview_of(matrix))
    return read_series(table, options, stem, one_series)
