"""What the readers of audio, EDF and WFDB share."""

import tempfile
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from ushapelet.io import limits
from ushapelet.io.options import ReadOptions
from ushapelet.io.tables.table import find_name

_LARGEST_IN_MEMORY = 1 << 27


def chosen_signals(names: Sequence[str], options: ReadOptions) -> list[int]:
    """The positions of `value_columns`; empty where none is given."""
    return [find_name(names, name, "channel") for name in options.value_columns or ()]


def new_buffer(samples: int, channels: int, dtype: DTypeLike) -> np.ndarray:
    """Room for a recording: in a temporary file if it is long, so that a whole night fits."""
    limits.check_samples(samples * channels)
    if samples * channels <= _LARGEST_IN_MEMORY:
        return np.empty((samples, channels), dtype)
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, dtype, "w+", shape=(samples, channels))


def events_of(samples: ArrayLike, symbols: Sequence[str], length: int) -> pd.DataFrame | None:
    """The annotations that fall within a recording of `length` samples."""
    positions = np.rint(samples).astype(np.int64)
    positions[positions == length] = length - 1
    events = pd.DataFrame({"series": 0, "sample": positions, "symbol": list(symbols)})
    events = events[(positions >= 0) & (positions < length)].reset_index(drop=True)
    return events if len(events) else None


def rate_in_words(rate: float) -> str:
    return f"{rate:,.6g} Hz"
