"""WFDB records, as PhysioNet publishes them: a header, signal files and annotations."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import wfdb

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.formats import ANNOTATIONS
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import about, counted, expecting, quoted
from ushapelet.io.reading import Reading
from ushapelet.io.recordings import chosen_signals, events_of, rate_in_words
from ushapelet.io.tables.table import column_names
from ushapelet.timebase import TimeBase

_ABSENT = "~"
_BYTES_PER_SAMPLE = {"8": 1, "80": 1, "212": 1.5, "16": 2, "61": 2, "160": 2, "24": 3, "32": 4}


def read_record(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    if path.suffix != ".hea":
        raise InputError('A WFDB header\'s name must end in ".hea", in lower case. Rename it.')
    path = path.absolute()
    with expecting("a WFDB record", path):
        _check_files(path)
        record = wfdb.read_record(path, layout="uniform")
        facts = record.metadata
        names = column_names(
            [signal.name or f"channel {i + 1}" for i, signal in enumerate(facts.signals)]
        )
        chosen = chosen_signals(names, options)
        values = record.signals.values
        dated = facts.base_date is not None and facts.base_time is not None
        data = Dataset.from_series(
            [values[:, chosen] if chosen else values],
            ids=[path.stem],
            channels=[names[i] for i in chosen] or names,
            units=[facts.signals[i].units or "" for i in chosen or range(len(names))],
            time=TimeBase(1 / facts.fs),
            columns={"start": [pd.Timestamp.combine(facts.base_date, facts.base_time)]}
            if dated
            else {},
        )
    how = [f"WFDB at {rate_in_words(facts.fs)}"]
    found = next((one for one in map(path.with_suffix, ANNOTATIONS) if one.exists()), None)
    if found:
        data = replace(data, events=_annotations(_beside(path, found.name), facts.fs, len(values)))
    if found and data.events is not None:
        how.append(f"{counted(len(data.events), 'annotation')} from {found.name}")
    return Reading(data, tuple(how), options=options, choices={"value_columns": names})


def segments_of(path: Path) -> list[str]:
    """The headers that are only parts of this one's record."""
    with expecting("a WFDB record", path):
        header = wfdb.read_header(path.absolute())
    return [f"{segment.name}.hea" for segment in getattr(header, "segments", ())]


def _annotations(path: Path, rate: float, length: int) -> pd.DataFrame | None:
    with about(path.name), expecting("a WFDB annotation file", path):
        if not path.read_bytes().endswith(b"\0\0"):
            raise ValueError("its end mark is missing")
        marks = wfdb.read_annotations(path)
    symbols = [symbol if isinstance(symbol, str) else "?" for symbol in marks.symbol]
    return events_of(marks.sample * (rate / (marks.fs or rate)), symbols, length)


def _beside(header: Path, name: str) -> Path:
    """A file that the header names, which must lie in the header's own folder."""
    path = header.parent / name
    if Path(name).name != name or path.resolve().parent != header.resolve().parent:
        raise InputError(
            f"It refers to {quoted(name)}, outside its own folder. Put the record's files together."
        )
    if not path.is_file():
        raise InputError(
            f"It needs {quoted(name)}, which is missing. Give the record's files together."
        )
    return path


def _check_files(path: Path, is_segment: bool = False) -> None:
    header: Any = wfdb.read_header(path)
    limits.check_samples((header.n_frames or 0) * header.n_signals)
    if hasattr(header, "segments"):
        if is_segment:
            raise ValueError("a segment has segments of its own")
        for name in {segment.name for segment in header.segments} - {_ABSENT}:
            _check_files(_beside(path, f"{name}.hea"), is_segment=True)
        return
    if not header.signals:
        raise InputError("It describes no signal. Open the header of a record with signals.")
    for name in {signal.file_name for signal in header.signals} - {_ABSENT}:
        stored = [signal for signal in header.signals if signal.file_name == name]
        frame = sum(
            _BYTES_PER_SAMPLE.get(one.format, 0) * (one.samples_per_frame or 1) for one in stored
        )
        size = _beside(path, name).stat().st_size - (stored[0].byte_offset or 0)
        if size < int(frame * (header.n_frames or 0)):
            raise InputError(
                f"Its signal file {quoted(name)} is cut off after {max(0, int(size / frame)):,} "
                f"of {header.n_frames:,} samples. Copy it again."
            )
