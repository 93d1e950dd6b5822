"""Dataset: ragged, multichannel series in one buffer, with a table row per series."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ushapelet.display import Displayed
from ushapelet.errors import InputError
from ushapelet.memory import require_memory
from ushapelet.timebase import TimeBase

# The label of a series that a file leaves without one.
UNLABELLED = "(no label)"
_CHECK_CHUNK = 1 << 20
_CHUNK_SAMPLES = 1 << 16
_CHUNK_SERIES = 512
_FRAME_LABELS = ("label", "class", "target")  # in order of preference
DESCRIPTIVE_COLUMNS = ("id", "label", "source", "start", "offset")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayed):
    """Series that share one buffer. Build one with `from_series` or `ushapelet.load`.

    values    (sample, channel) floats, NaN where missing. Series may overlap in it.
    starts    each series' first row in `values`
    lengths   each series' number of samples
    table     a row per series: `id` (text) and, where known, `label`, `source` (the file or
              recording), `start` (the first sample's timestamp, or seconds) and `offset` (the
              first sample's position in its recording). Other numeric columns are covariates.
    channels  a name per channel
    units     a unit per channel, "" where unknown
    time      the spacing of samples, where known
    stamps    only where sampling is uneven: for each row of `values`, the seconds since its
              series' first sample
    events    annotations: columns `series` (a position), `sample` and `symbol`
    recipe    the preparation steps that led here, as plain data
    """

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    table: pd.DataFrame
    channels: tuple[str, ...]
    units: tuple[str, ...]
    time: TimeBase | None = None
    stamps: np.ndarray | None = None
    events: pd.DataFrame | None = None
    recipe: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def from_series(
        cls,
        series: np.ndarray | Iterable[ArrayLike],
        *,
        ids: Iterable[object] | None = None,
        labels: ArrayLike | None = None,
        channels: Sequence[str] | None = None,
        units: Sequence[str] | None = None,
        time: TimeBase | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> "Dataset":
        """From a (series, time[, channel]) array or a list of (time[, channel]) arrays.

        A contiguous float array is not copied, and trailing NaN in its rows is padding.
        `columns` are further columns of the table.
        """
        if isinstance(series, np.ndarray) and series.ndim != 1:
            values, starts, lengths = _flatten(series)
        else:
            values, starts, lengths = _concatenate(series)
        count, width = len(starts), values.shape[1]
        names = [str(name) for name in (range(1, count + 1) if ids is None else ids)]
        described = {
            "id": names,
            **({} if labels is None else {"label": labels}),
            **(columns or {}),
        }
        for name, column in described.items():
            if np.ndim(column) and len(column) != count:
                raise InputError(
                    f'There are {count} series but {len(column)} values of "{name}". '
                    "Give one for each series."
                )
        table = pd.DataFrame(
            {k: v.array if isinstance(v, pd.Series) else v for k, v in described.items()}
        )
        if channels is None:
            channels = ["value"] if width == 1 else [f"channel {i + 1}" for i in range(width)]
        units = [""] * width if units is None else units
        if len(channels) != width or len(units) != width:
            raise InputError(f"The series have {width} channels. Give a name and a unit for each.")
        data = cls(values, starts, lengths, table, tuple(channels), tuple(units), time)
        data._refuse_infinities()
        return data

    def __len__(self) -> int:
        return len(self.starts)

    def __getstate__(self) -> dict[str, Any]:
        # Cached views would each be pickled as a copy.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<Dataset: {self.describe()}>"

    @cached_property
    def series(self) -> list[np.ndarray]:
        """Views of shape (time,), or (time, channel) where there are several channels."""
        values = self.values[:, 0] if len(self.channels) == 1 else self.values
        return [values[a : a + n] for a, n in zip(self.starts, self.lengths, strict=True)]

    @cached_property
    def ids(self) -> list[str]:
        return self.table["id"].tolist()

    @property
    def labels(self) -> np.ndarray | None:
        return self.table["label"].to_numpy() if "label" in self.table else None

    @property
    def covariates(self) -> pd.DataFrame:
        """The numeric facts about each series, such as the interval since the previous one."""
        others = self.table.drop(columns=list(DESCRIPTIVE_COLUMNS), errors="ignore")
        return others.select_dtypes("number")

    def signal(self, series: int, channel: int = 0) -> np.ndarray:
        """One channel of one series, as a view."""
        start = self.starts[series]
        return self.values[start : start + self.lengths[series], channel]

    def stamps_at(self, series: int | np.ndarray, samples: np.ndarray) -> np.ndarray:
        """Where sampling is uneven. A sample past an end of its series has that end's time."""
        assert self.stamps is not None
        within = np.clip(samples, 0, self.lengths[series] - 1)
        return self.stamps.take(self.starts[series] + within, mode="clip")

    def take(self, positions: ArrayLike) -> "Dataset":
        """The series at `positions` (or under a mask), sharing this buffer."""
        chosen = np.arange(len(self))[np.asarray(positions)] if np.size(positions) else np.arange(0)
        events = self.events
        if events is not None:
            moved = pd.DataFrame({"series": chosen, "position": np.arange(len(chosen))})
            events = moved.merge(events, on="series")
            events["series"] = events.pop("position")
        return replace(
            self,
            starts=self.starts[chosen],
            lengths=self.lengths[chosen],
            table=self.table.iloc[chosen].reset_index(drop=True),
            events=events,
        )

    def with_channels(self, positions: Sequence[int]) -> "Dataset":
        if list(positions) == list(range(len(self.channels))):
            return self
        need = len(self.values) * len(positions) * self.values.itemsize
        require_memory(need, "Choosing these channels", "Keep fewer")
        return replace(
            self,
            values=self.values.take(positions, axis=1),
            channels=tuple(self.channels[position] for position in positions),
            units=tuple(self.units[position] for position in positions),
        )

    def describe(self) -> str:
        """The size in words, such as "200 series of 275 samples"."""
        if not len(self):
            return "no series"
        low, high = self.lengths.min(), self.lengths.max()
        size = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        channels = f" in {len(self.channels)} channels" if len(self.channels) > 1 else ""
        return f"{len(self):,} series of {size} samples{channels}"

    def _refuse_infinities(self) -> None:
        for first in range(0, len(self.values), _CHECK_CHUNK):
            infinite = np.isinf(self.values[first : first + _CHECK_CHUNK])
            if infinite.any():
                row = first + int(infinite.any(axis=1).argmax())
                series = int(np.searchsorted(self.starts, row, side="right")) - 1
                raise InputError(
                    f'Series "{self.ids[series]}" has an infinite value at sample '
                    f"{row - self.starts[series] + 1}. Correct it, or mark it as missing (NaN or "
                    "an empty cell)."
                )


def chunks(data: Dataset) -> list[np.ndarray]:
    """Runs of positions that are each a small unit of work."""
    sizes = np.maximum(data.lengths * len(data.channels), _CHUNK_SAMPLES // _CHUNK_SERIES)
    chunk = (np.cumsum(sizes) - sizes) // _CHUNK_SAMPLES
    return np.split(np.arange(len(data)), np.flatnonzero(np.diff(chunk)) + 1)


def class_codes(labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each series' place among the sorted labels (-1 if it has none), and those labels."""
    known = pd.Series(np.asarray(labels))
    codes, names = pd.factorize(known.mask(known == UNLABELLED), sort=True)
    return codes, names.to_numpy()


def as_dataset(data: Any) -> Dataset:
    """Whatever may stand for data: a Dataset, an array, a list of arrays or a DataFrame."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, pd.DataFrame):
        return _from_frame(data)
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(
            f"Expected series, not {type(data).__name__}. Pass an array, a list of arrays or a "
            "DataFrame; read a file with ushapelet.load."
        )
    series = data if isinstance(data, np.ndarray) else list(data)
    if getattr(series, "ndim", 1) and len(series) and np.isscalar(series[0]):
        series = _as_floats(series)[np.newaxis]
    return Dataset.from_series(series)


def _from_frame(frame: pd.DataFrame) -> Dataset:
    """Series in rows, with `id` and `label` columns set aside; or in named columns beside times."""
    timed = isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex)
    if timed and all(isinstance(name, str) for name in frame.columns):
        frame = frame.sort_index()
        steps = (frame.index[1:] - frame.index[:-1]).total_seconds().unique()
        time = TimeBase(steps[0]) if len(steps) == 1 and steps[0] > 0 else None
        return Dataset.from_series(_frame_values(frame).T, ids=frame.columns, time=time)
    names = [str(name).lower() for name in frame]

    def column(*wanted: str) -> pd.Series | None:
        return next((frame.iloc[:, names.index(name)] for name in wanted if name in names), None)

    ids, signal = column("id"), [name not in ("id", *_FRAME_LABELS) for name in names]
    return Dataset.from_series(
        _frame_values(frame.loc[:, signal]),
        ids=frame.index if ids is None else ids,
        labels=column(*_FRAME_LABELS),
    )


def _frame_values(frame: pd.DataFrame) -> np.ndarray:
    numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    return frame.to_numpy(float, na_value=np.nan) if numeric else frame.to_numpy()


def _as_floats(values: ArrayLike) -> np.ndarray:
    try:
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"values of type {array.dtype}")
        kind = array.dtype if array.dtype in (np.float32, np.float64) else np.dtype(float)
        if array.dtype != kind or not array.flags.c_contiguous:
            remedy = "Give float32 or float64 in C order, which is not copied"
            require_memory(array.size * kind.itemsize, "Converting these values", remedy)
        return np.ascontiguousarray(array, dtype=kind)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"The series must hold real numbers only ({error}). Remove text, dates and labels."
        ) from None


def _flatten(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if array.ndim not in (2, 3):
        raise InputError(f"The array has {array.ndim} axes. Give (series, time[, channel]).")
    if not array.size:
        raise InputError("There are no values. Give at least one series of numbers.")
    count, size = array.shape[:2]
    cube = _as_floats(array).reshape(count, size, -1)
    lengths = np.full(count, size, dtype=np.int64)
    for row in np.flatnonzero(np.isnan(cube[:, -1]).all(axis=1)):
        present = np.flatnonzero(~np.isnan(cube[row]).all(axis=1))
        lengths[row] = present[-1] + 1 if len(present) else 0
    return cube.reshape(count * size, -1), np.arange(count, dtype=np.int64) * size, lengths


def _concatenate(series: Iterable[ArrayLike]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    arrays = [_as_floats(one) for one in series]
    if not any(array.size for array in arrays):
        raise InputError("There are no values. Give at least one series of numbers.")
    arrays = [array[:, np.newaxis] if array.ndim == 1 else array for array in arrays]
    if any(array.ndim != 2 or array.shape[1] != arrays[0].shape[1] for array in arrays):
        raise InputError(
            "The series differ in their number of channels. Give each as (time,), or each as "
            "(time, channel) with the same channels."
        )
    lengths = np.array([len(array) for array in arrays], dtype=np.int64)
    values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return values, np.cumsum(lengths) - lengths, lengths
