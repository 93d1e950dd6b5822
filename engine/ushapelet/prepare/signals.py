"""Array helpers that the steps share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.memory import require_memory
from ushapelet.prepare.clock import is_cut
from ushapelet.timebase import TimeBase

MAX_VALUES = 500_000_000
CHUNK = 1 << 20


def allocate(data: Dataset, lengths: np.ndarray, width: int) -> Dataset:
    """Series like those of `data` with new lengths, in a new buffer that is yet to be filled."""
    size = float(np.sum(lengths, dtype=float)) * width
    remedy = "Choose a lower rate, or take this step before cutting"
    if size > max(MAX_VALUES, data.values.size):
        raise InputError(
            f"This step would make {size:,.0f} values, and the limit is {MAX_VALUES:,}. {remedy}."
        )
    require_memory(size * data.values.itemsize, "This step", remedy)
    lengths = lengths.astype(np.int64)
    values = np.empty((lengths.sum(), width), dtype=data.values.dtype)
    return replace(data, values=values, starts=np.cumsum(lengths) - lengths, lengths=lengths)


def rows(data: Dataset, series: int) -> slice:
    return slice(data.starts[series], data.starts[series] + data.lengths[series])


def transform(
    data: Dataset, change: Callable[[np.ndarray], np.ndarray], lengths: np.ndarray | None = None
) -> Dataset:
    """Every channel of every series through `change`, which maps (signal, time) arrays.

    Series of one length go through together, so that a million short ones are quick.
    """
    result = allocate(data, data.lengths if lengths is None else lengths, len(data.channels))
    for size, alike in pd.RangeIndex(len(data)).groupby(data.lengths).items():
        if not size:
            continue
        count = max(CHUNK // size, 1)
        for first in range(0, len(alike), count):
            batch = np.asarray(alike[first : first + count])
            for before, after in zip(data.values.T, result.values.T, strict=True):
                if len(batch) == 1:
                    after[rows(result, batch[0])] = change(before[None, rows(data, batch[0])])[0]
                else:
                    changed = change(before[data.starts[batch, None] + np.arange(size)])
                    after[result.starts[batch, None] + np.arange(changed.shape[1])] = changed
    return result


def thinned(data: Dataset, ratio: float) -> Dataset:
    """The time base, offsets and annotations of data whose samples are now `ratio` as far apart."""
    table, events = data.table, data.events
    if is_cut(data):
        table = table.assign(offset=np.round(table["offset"] / ratio).astype(np.int64))
        if data.time is None:
            table["interval"] /= ratio
    if events is not None:
        last = data.lengths[events["series"].to_numpy(np.int64)] - 1
        events = events.assign(
            sample=np.minimum(np.round(events["sample"] / ratio), last).astype(np.int64)
        )
    time = TimeBase(data.time.step * ratio) if data.time else None
    return replace(data, table=table, events=events, time=time)


def gaps(missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first position of each run of True, and the position just past it."""
    edges = np.flatnonzero(np.diff(missing, prepend=False, append=False))
    return edges[::2], edges[1::2]


def bridge(signal: np.ndarray, longest: float = np.inf) -> None:
    """Draw straight lines, in place, across the gaps of at most `longest` between two values."""
    missing = np.isnan(signal)
    first, end = gaps(missing)
    short = (first > 0) & (end < len(signal)) & (end - first <= longest)
    if short.any():
        places = np.flatnonzero(missing)[np.repeat(short, end - first)]
        banks = np.column_stack([first[short] - 1, end[short]]).ravel()
        signal[places] = np.interp(places, banks, signal[banks])


def gapless(signal: np.ndarray) -> np.ndarray:
    """A float64 copy that a filter can take: gaps bridged, and missing ends held level."""
    filled = np.array(signal, dtype=float)
    present = ~np.isnan(filled)
    if not present.all():
        bridge(filled)
        first, last = present.argmax(), len(filled) - 1 - present[::-1].argmax()
        filled[:first], filled[last:] = filled[first], filled[last]
    return np.nan_to_num(filled, copy=False)


def block_means(signal: np.ndarray, size: int) -> np.ndarray:
    """The mean of each whole block of `size` samples, without gaps, and with the level removed."""
    blocks = signal[: len(signal) // size * size].reshape(-1, size)
    means = blocks.mean(axis=1, dtype=float)
    if size > 1:
        for part in np.array_split(np.flatnonzero(np.isnan(means)), len(signal) // CHUNK + 1):
            with np.errstate(invalid="ignore"):
                counts = np.isfinite(blocks[part]).sum(axis=1)
                means[part] = np.nansum(blocks[part], axis=1, dtype=float) / counts
    means = gapless(means)
    return means - means[:1]


def excerpts(signal: np.ndarray, size: int, count: int = 8) -> list[np.ndarray]:
    """Evenly spread stretches of `size` that stand for a long signal; all of a shorter one."""
    if len(signal) <= size * count:
        return [signal]
    return [signal[a : a + size] for a in np.linspace(0, len(signal) - size, count).astype(int)]
