"""Join the readings of many files into one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.files import File
from ushapelet.io.formats import AUDIO, suffix_of
from ushapelet.io.labels import with_labels
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import listed
from ushapelet.io.reading import Reading
from ushapelet.io.recordings import new_buffer, rate_in_words
from ushapelet.io.tables.words import label_array
from ushapelet.timebase import TimeBase

_MOST_NOTES = 5
_SAME_STEP = 1e-3


def combine(files: Sequence[File], readings: Sequence[Reading], options: ReadOptions) -> Reading:
    notes = [
        f"{f.name}: {note}" for f, one in zip(files, readings, strict=True) for note in one.notes
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [
            f"There are {len(notes) - _MOST_NOTES:,} more notes on single files."
        ]
    parts = [reading.data for reading in readings]
    if all(suffix_of(file.path) in AUDIO for file in files):
        parts = _alike_audio(parts, notes)
    parts = _alike_channels(files, parts, notes)
    time, stamps = _shared_time(files, parts, notes)

    sizes = np.array([len(part.values) for part in parts])
    offsets = np.cumsum(sizes) - sizes
    counts = [len(part) for part in parts]
    dtype = np.result_type(*{part.values.dtype for part in parts})
    values = new_buffer(int(sizes.sum()), len(parts[0].channels), dtype)
    np.concatenate([part.values for part in parts], out=values)
    events = [
        part.events.assign(series=part.events["series"] + before)
        for part, before in zip(parts, np.cumsum(counts) - counts, strict=True)
        if part.events is not None
    ]
    units = [set(each) for each in zip(*(part.units for part in parts), strict=True)]
    if mixed := next((each - {""} for each in units if len(each - {""}) > 1), None):
        notes.append(
            f"The files differ in their units ({listed(sorted(mixed))}). No value was converted."
        )
    data = Dataset(
        values,
        np.concatenate([part.starts + at for part, at in zip(parts, offsets, strict=True)]),
        np.concatenate([part.lengths for part in parts]),
        _table(files, parts),
        parts[0].channels,
        tuple(each.pop() if len(each) == 1 else "" for each in units),
        time,
        stamps,
        pd.concat(events, ignore_index=True) if events else None,
    )
    first = readings[0]
    shared = [clause for clause in first.how if all(clause in one.how for one in readings)]
    decided = {
        name: value
        for name, value in first.options.to_dict().items()
        if all(getattr(one.options, name) == value for one in readings)
    }
    reading = Reading(
        data,
        (f"from {len(files):,} files", *shared),
        tuple(notes),
        first.preview,
        ReadOptions.from_mapping(decided | options.to_dict()),
        first.choices,
    )
    folders = _folders(files)
    if data.labels is None and len(set(folders)) > 1:
        return with_labels(reading, np.repeat(folders, counts), "labels from the folders")
    return reading


def _folders(files: Sequence[File]) -> np.ndarray:
    """Each file's innermost folder that tells files apart."""
    paths = [file.name.parent.parts for file in files]
    while len({path[-1:] for path in paths}) == 1 and paths[0]:
        paths = [path[:-1] for path in paths]
    return np.array([path[-1] if path else None for path in paths], dtype=object)


def _table(files: Sequence[File], parts: Sequence[Dataset]) -> pd.DataFrame:
    names = [file.path.stem for file in files]
    if len(set(names)) < len(names):
        names = [str(file.name.with_name(file.path.stem)) for file in files]
    if len(set(names)) < len(names):
        names = [str(file.name) for file in files]
    tables = [part.table for part in parts]
    if len({str(table.dtypes.get("start")) for table in tables}) > 1:
        tables = _alike_starts(tables)
    table = pd.concat(tables, ignore_index=True)
    single = all(len(part) == 1 for part in parts)
    if single or table["id"].duplicated().any():
        table["id"] = [
            name if len(part) == 1 else f"{name}/{one}"
            for name, part in zip(names, parts, strict=True)
            for one in part.ids
        ]
    table["source"] = np.repeat([str(file.name) for file in files], [len(part) for part in parts])
    if "label" in table:
        table["label"] = label_array(table["label"])
    return table


def _alike_starts(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Starts in several zones go to the first one's. Starts of different sorts are dropped."""
    starts = [table.get("start") for table in tables]
    if all(start is not None and start.dtype.kind == "M" for start in starts):
        zones = [table["start"].dt.tz for table in tables]
        if all(zones):
            return [one.assign(start=one["start"].dt.tz_convert(zones[0])) for one in tables]
        if not any(zones):
            return tables
    return [table.drop(columns="start", errors="ignore") for table in tables]


def _alike_audio(parts: list[Dataset], notes: list[str]) -> list[Dataset]:
    """Sounds at one rate, and all mono unless all have the same channels."""
    rates = [round(part.time.rate) for part in parts if part.time]
    to_mono = len({part.channels for part in parts}) > 1
    if to_mono:
        notes.append("The files differ in their channels, so each was mixed down to one.")
    if len(set(rates)) > 1:
        notes.append(
            f"The files differ in rate, so all were resampled to {rate_in_words(min(rates))}."
        )
    alike = []
    for part, rate in zip(parts, rates, strict=True):
        values = part.values.mean(axis=1, keepdims=True) if to_mono else part.values
        if rate != min(rates):
            from scipy.signal import resample_poly

            values = resample_poly(values, *Fraction(min(rates), rate).as_integer_ratio())
        alike.append(
            replace(
                part,
                values=values,
                lengths=np.array([len(values)]),
                channels=("amplitude",) if to_mono else part.channels,
                units=("",) * values.shape[1],
                time=TimeBase(1 / min(rates)),
            )
        )
    return alike


def _alike_channels(files: Sequence[File], parts: list[Dataset], notes: list[str]) -> list[Dataset]:
    """Channels are matched by name. Where no name is in every file, they go by position."""
    if len({part.channels for part in parts}) == 1:
        return parts
    names = [[name.casefold() for name in part.channels] for part in parts]
    shared = [name for name in names[0] if all(name in others for others in names)]
    if shared:
        lost = {
            name: None for part in parts for name in part.channels if name.casefold() not in shared
        }
        if lost:
            notes.append(f"Left out for not being in every file: {listed(lost)}.")
        return [
            part.with_channels([own.index(name) for name in shared])
            for part, own in zip(parts, names, strict=True)
        ]
    width = len(names[0])
    for file, part in zip(files, parts, strict=True):
        if len(part.channels) != width:
            raise InputError(
                f"{file.name} has the channels {listed(part.channels)}, but {files[0].name} has "
                f'{listed(parts[0].channels)}. Open files of one kind, or set "value_columns".'
            )
    notes.append(
        "No channel has the same name in every file, so channels were matched by position: "
        f"{listed(dict.fromkeys(', '.join(part.channels) for part in parts), 3)}."
    )
    generic = ("value",) if width == 1 else tuple(f"channel {i + 1}" for i in range(width))
    return [replace(part, channels=generic) for part in parts]


def _shared_time(
    files: Sequence[File], parts: list[Dataset], notes: list[str]
) -> tuple[TimeBase | None, np.ndarray | None]:
    steps = [part.time.step for part in parts if part.time]
    if len(steps) < len(parts):
        if steps:
            lacking = [file.name for file, part in zip(files, parts, strict=True) if not part.time]
            notes.append(
                f"Time is counted in samples, since there is no rate for {listed(lacking, 3)}."
            )
        return None, None
    step = Counter(steps).most_common(1)[0][0]
    differ = max(steps) / min(steps) - 1 > _SAME_STEP
    if differ:
        notes.append(
            f"The files' rates differ, from {rate_in_words(1 / max(steps))} to "
            f"{rate_in_words(1 / min(steps))}. Resample to compare them at one rate."
        )
    if not differ and all(part.stamps is None for part in parts):
        return TimeBase(step), None
    return TimeBase(step), np.concatenate(
        [_stamps(*pair) for pair in zip(parts, steps, strict=True)]
    )


def _stamps(data: Dataset, step: float) -> np.ndarray:
    if data.stamps is not None:
        return data.stamps
    stamps = np.zeros(len(data.values))
    for start, length in zip(data.starts, data.lengths, strict=True):
        stamps[start : start + length] = np.arange(length) * step
    return stamps
