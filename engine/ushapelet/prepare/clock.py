"""When a sample was taken, and where series lie along their recording."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.timebase import parse_duration

_MONTH = parse_duration("1 month")


def is_dated(data: Dataset) -> bool:
    """Every series has a calendar date for its first sample."""
    start = data.table.get("start")
    return start is not None and start.dtype.kind == "M" and bool(start.notna().all())


def is_cut(data: Dataset) -> bool:
    """The series are pieces of recordings, and know their place in them."""
    return {"source", "offset", "interval"} <= set(data.table)


def months_per_sample(data: Dataset) -> int:
    """1 for monthly data, 3 for quarterly and so on; 0 where samples are a fixed time apart."""
    months = data.time.step / _MONTH if data.time else 0
    return round(months) if abs(months - round(months)) < 1e-6 else 0


def offsets(data: Dataset) -> np.ndarray:
    """The position of each series' first sample in its recording."""
    return data.table["offset"].to_numpy() if is_cut(data) else np.zeros(len(data), dtype=np.int64)


def moments(data: Dataset, series: np.ndarray, samples: np.ndarray) -> pd.Series:
    """The time of one sample of each of `series`: dates, else seconds, else sample positions."""
    if data.time is None:
        return pd.Series(offsets(data)[series] + samples)
    seconds = samples * data.time.step
    if not is_dated(data):
        start = data.table.get("start")
        if start is None or start.dtype.kind not in "iuf":
            return pd.Series(offsets(data)[series] * data.time.step + seconds)
        return pd.Series(start.fillna(0).to_numpy(float)[series] + seconds)
    first = data.table["start"].iloc[series].reset_index(drop=True).dt.as_unit("us")
    if months := months_per_sample(data):
        later = [
            a + pd.DateOffset(months=int(n) * months) for a, n in zip(first, samples, strict=True)
        ]
        return pd.Series(later, dtype=first.dtype)
    return first + np.round(seconds * 1e6).astype("timedelta64[us]")


def timeline(data: Dataset, clusters: ArrayLike | None = None) -> pd.DataFrame:
    """Where each series lies in its recording, a row per series in the order of `data`.

    The columns are `id`, `source`, `start`, `end` (just past the last sample) and, if given,
    `cluster`. `attrs["unit"]` says what start and end are: "date", "s" or "samples".
    """
    if not is_cut(data):
        raise InputError("These series were not cut from a recording, so they have no timeline.")
    everyone = np.arange(len(data))
    frame = data.table[["id", "source"]].assign(
        start=moments(data, everyone, np.zeros_like(everyone)),
        end=moments(data, everyone, data.lengths),
    )
    if clusters is not None:
        if np.shape(clusters) != (len(data),):
            raise InputError(f"There are {len(data)} series. Give a cluster for each.")
        frame["cluster"] = np.asarray(clusters)
    frame.attrs["unit"] = "samples" if data.time is None else "date" if is_dated(data) else "s"
    return frame
