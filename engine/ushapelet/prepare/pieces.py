"""Turn positions in recordings into a Dataset of views that remember their origin."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.memory import require_memory
from ushapelet.prepare.clock import is_cut, moments, offsets
from ushapelet.runs import owners, spans

MAX_PIECES = 5_000_000
_PIECE_BYTES = 120  # at the least, for its row of the table as it is made


def refuse_too_many(count: float) -> None:
    remedy = "Take longer steps, or a shorter recording"
    if count > MAX_PIECES:
        raise InputError(
            f"This cut would make {count:,.0f} series, and the limit is {MAX_PIECES:,}. {remedy}."
        )
    require_memory(_PIECE_BYTES * count, "This cut", remedy)


def intervals(series: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Samples since the previous position in the same series; NaN for the first."""
    return np.where(np.diff(series, prepend=-1) == 0, np.diff(samples, prepend=0), np.nan)


def missing_between(data: Dataset, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How many of the buffer's rows from `first` up to `end` have no value in any channel."""
    absent = np.isnan(data.values[:, 0])
    for channel in data.values.T[1:]:
        absent &= np.isnan(channel)
    rows = np.flatnonzero(absent)
    return np.searchsorted(rows, end) - np.searchsorted(rows, first)


def cut(data: Dataset, pieces: pd.DataFrame, if_none: str) -> Dataset:
    """The pieces as series that share the buffer of `data`.

    `pieces` has the columns `series`, `first`, `length` and `interval` (in samples), in order of
    series and time. `name` becomes part of the id, and other columns go into the table. Pieces
    that reach outside their series or hold no value are dropped.
    """
    refuse_too_many(len(pieces))
    if "name" not in pieces:
        pieces = pieces.assign(name="#" + (pieces.groupby("series").cumcount() + 1).astype(str))
    series, first, length = (pieces[c].to_numpy(np.int64) for c in ("series", "first", "length"))
    starts = data.starts[series] + first
    keep = (first >= 0) & (first + length <= data.lengths[series])
    keep &= missing_between(data, starts, starts + length) < length
    if not keep.any():
        raise InputError(if_none)
    pieces = pieces[keep].reset_index(drop=True)
    series, first, length = series[keep], first[keep], length[keep]

    table = data.table.iloc[series].reset_index(drop=True)
    if not is_cut(data):
        table["source"] = table["id"]
    table["id"] = pieces["name"] if len(data) == 1 else table["id"] + " " + pieces["name"]
    table["offset"] = offsets(data)[series] + first
    if data.time:
        table["start"] = moments(data, series, first)
    else:
        table = table.drop(columns="start", errors="ignore")
    table["interval"] = pieces["interval"] * (data.time.step if data.time else 1)
    for column in pieces.columns.difference(["series", "first", "length", "interval", "name"]):
        table[column] = pieces[column]
    events = _events_within(data, series, first, length)
    return replace(data, starts=starts[keep], lengths=length, table=table, events=events)


def _events_within(
    data: Dataset, series: np.ndarray, first: np.ndarray, length: np.ndarray
) -> pd.DataFrame | None:
    if data.events is None:
        return None
    events = data.events.sort_values(["series", "sample"], kind="stable")
    events = events[events["sample"].between(0, data.lengths.max() - 1)]
    stride = int(data.lengths.max()) + 1
    places = events["series"].to_numpy(np.int64) * stride + events["sample"].to_numpy(np.int64)
    low = np.searchsorted(places, series * stride + first)
    counts = np.searchsorted(places, series * stride + first + length) - low
    inside, piece = events.iloc[spans(low, counts)].reset_index(drop=True), owners(counts)
    return inside.assign(series=piece, sample=inside["sample"] - first[piece])
