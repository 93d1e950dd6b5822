"""EDF, EDF+ and BDF recordings, through edfio."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import edfio
import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import counted, expecting, listed
from ushapelet.io.reading import Reading
from ushapelet.io.recordings import chosen_signals, events_of, new_buffer, rate_in_words
from ushapelet.io.tables.table import column_names
from ushapelet.timebase import TimeBase

# BioSemi's trigger codes are not a signal.
_TRIGGERS = "Status"


def read_edf(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    with expecting("an EDF or BDF recording", path):
        is_bdf = _check_length(path)
        read: Any = edfio.read_bdf if is_bdf else edfio.read_edf
        recording = read(path, header_encoding="latin-1")
        signals = recording.signals
        if not signals:
            raise InputError("It holds annotations but no signal. Open the recording itself.")
        if recording.reserved.endswith("+D") and not recording.is_continuous:
            raise InputError(
                "The recording has interruptions (EDF+D). Export each continuous part as a file."
            )
        names = column_names([signal.label for signal in signals])
        rates = [signal.sampling_frequency for signal in signals]
        chosen, notes = _choose(names, rates, options)
        rate = max(rates[i] for i in chosen)
        length = round(recording.duration * rate)
        values = new_buffer(length, len(chosen), float)
        for channel, i in enumerate(chosen):
            samples = signals[i].data
            if rates[i] != rate:
                samples = np.interp(
                    np.arange(length) * (rates[i] / rate), np.arange(len(samples)), samples
                )
            values[:, channel] = samples
        marks = recording.annotations
        facts = {}
        with suppress(ValueError):  # The date may be anonymised.
            facts["start"] = [pd.Timestamp.combine(recording.startdate, recording.starttime)]
    data = Dataset.from_series(
        [values],
        ids=[path.stem],
        channels=[names[i] for i in chosen],
        units=[signals[i].physical_dimension.strip() for i in chosen],
        time=TimeBase(1 / rate),
        columns=facts,
    )
    events = events_of([mark.onset * rate for mark in marks], [mark.text for mark in marks], length)
    how = [f"{'BDF' if is_bdf else 'EDF'} at {rate_in_words(rate)}"]
    how += [] if events is None else [counted(len(events), "annotation")]
    data = replace(data, events=events)
    return Reading(data, tuple(how), notes, options=options, choices={"value_columns": names})


def _check_length(path: Path) -> bool:
    """Refuse a file that is shorter than its header says. Returns whether it is BDF."""
    with path.open("rb") as file:
        header = file.read(256)
        if not header.startswith((b"0 ", b"\xffBIOSEMI")):
            raise ValueError("it does not start with an EDF header")
        is_bdf = header[0] == 0xFF
        stated, count = int(header[236:244]), int(header[252:256])
        file.seek(256 + 216 * count)
        record = sum(int(file.read(8)) for _ in range(count)) * (3 if is_bdf else 2)
    present = max(0, path.stat().st_size - 256 * (count + 1)) // record
    if present < stated:
        raise InputError(
            f"It is cut off after {present:,} of its {stated:,} data records. Copy it again."
        )
    return is_bdf


def _choose(
    names: list[str], rates: list[float], options: ReadOptions
) -> tuple[list[int], tuple[str, ...]]:
    """The signals asked for, or else those at the rate that carries the most samples."""
    if chosen := chosen_signals(names, options):
        fastest = max(rates[i] for i in chosen)
        slower = [names[i] for i in chosen if rates[i] != fastest]
        note = f"Interpolated to {rate_in_words(fastest)}: {listed(slower)}."
        return chosen, (note,) if slower else ()
    signals = [i for i, name in enumerate(names) if name != _TRIGGERS] or [0]
    counts = Counter(rates[i] for i in signals)
    rate = max(counts, key=lambda one: one * counts[one])
    others = [names[i] for i in signals if rates[i] != rate]
    note = f'Left out for having another rate: {listed(others)}. Choose them in "value_columns".'
    return [i for i in signals if rates[i] == rate], (note,) if others else ()
