"""Single numbers that say something of a series, and conditions on them that a person can read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset, chunks
from ushapelet.discovery.curves import Curves, known_mean
from ushapelet.discovery.results import Shapelet
from ushapelet.distance.matching import match
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.errors import InputError
from ushapelet.workers import Workers

# A Level covers some of this many equal parts of a series: hours, if it is a day.
PARTS = 24
_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Shape:
    """The distance to a real subsequence, which began at `start` in the series named `source`."""

    values: np.ndarray = field(repr=False)
    channel: int
    source: str
    start: int

    @classmethod
    def of(cls, shapelet: Shapelet, data: Dataset) -> "Shape":
        return cls(shapelet.values, shapelet.channel, data.ids[shapelet.series], shapelet.start)

    def measure(self, data: Dataset, workers: Workers) -> np.ndarray:
        windows = Windows(Signals.of(data, self.channel), len(self.values))
        return match(windows, self.values, workers)[0]

    def phrase(self, data: Dataset, above: bool, threshold: float) -> str:
        series = data.ids.index(self.source) if self.source in data.ids else None
        span = describe_span(data, self.start, self.start + len(self.values), series)
        verb, bound = ("lacks", "over") if above else ("has", "up to")
        return (
            f"{verb} the shape of series {self.source}{_in_channel(data, self.channel)} {span} "
            f"(distance {bound} {threshold:.2f})"
        )


@dataclass(frozen=True)
class Level:
    """The mean from part `begin` up to part `end`."""

    channel: int
    begin: int
    end: int

    def of(self, grid: np.ndarray) -> np.ndarray:
        return known_mean(grid[:, self.begin : self.end], axis=1)

    def measure(self, data: Dataset, workers: Workers) -> np.ndarray:
        return _in_chunks(self._of_curves, self.channel, data, workers)

    def _of_curves(self, curves: Curves) -> np.ndarray:
        return self.of(curves.on_grid(PARTS))

    def phrase(self, data: Dataset, above: bool, threshold: float) -> str:
        size = int(np.median(data.lengths))
        if self.end - self.begin == PARTS:
            span = "overall"
        elif np.ptp(data.lengths) > size / 10:
            span = f"from {self.begin / PARTS:.0%} to {self.end / PARTS:.0%} of its length"
        else:
            span = describe_span(data, self.begin * size // PARTS, self.end * size // PARTS)
        bound = _bound(above, threshold, data.units[self.channel])
        height = "high" if above else "low"
        return f"is {height}{_in_channel(data, self.channel)} {span} (mean {bound})"


@dataclass(frozen=True)
class Spread:
    """The standard deviation."""

    channel: int

    def measure(self, data: Dataset, workers: Workers) -> np.ndarray:
        return _in_chunks(Curves.spreads, self.channel, data, workers)

    def phrase(self, data: Dataset, above: bool, threshold: float) -> str:
        bound = _bound(above, threshold, data.units[self.channel])
        amount = "much" if above else "little"
        return f"varies {amount}{_in_channel(data, self.channel)} (standard deviation {bound})"


@dataclass(frozen=True)
class Covariate:
    name: str

    def measure(self, data: Dataset, workers: Workers) -> np.ndarray:
        return covariate(data, self.name)

    def phrase(self, data: Dataset, above: bool, threshold: float) -> str:
        return f"has {self.name} {_bound(above, threshold, '')}"


def _in_chunks(
    measure: Callable[[Curves], np.ndarray], channel: int, data: Dataset, workers: Workers
) -> np.ndarray:
    parts = workers.stream(_measure_chunk, (measure, channel, data), chunks(data))
    return np.concatenate(list(parts))


def _measure_chunk(
    shared: tuple[Callable[[Curves], np.ndarray], int, Dataset], positions: np.ndarray
) -> np.ndarray:
    measure, channel, data = shared
    return measure(Curves.of(data.take(positions), channel))


def covariate(data: Dataset, name: str) -> np.ndarray:
    if name not in data.covariates:
        raise InputError(
            f'The model uses "{name}", which these series lack. Prepare them like the first.'
        )
    values = data.table[name].to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


Measure = Shape | Level | Spread | Covariate


@dataclass(frozen=True, eq=False)
class Condition:
    """Holds where the measure is at most `threshold` or, if `above`, over it. Never where NaN."""

    measure: Measure
    threshold: float
    above: bool = False

    def holds(self, values: np.ndarray) -> np.ndarray:
        return values > self.threshold if self.above else values <= self.threshold

    def phrase(self, data: Dataset) -> str:
        return self.measure.phrase(data, self.above, self.threshold)


def describe_span(data: Dataset, first: int, last: int, series: int | None = None) -> str:
    """Samples `first` up to `last` in the data's own time, such as "from 01:00 to 05:00".

    Clock time is used for one `series` that has it, or if all series start at the same hour.
    """
    if data.time is None or (data.stamps is not None and series is None):
        return f"from sample {first} to {last}"
    ends = np.array([first, last])
    if data.stamps is not None and series is not None:
        ends = data.stamps_at(series, ends) / data.time.step
    size, starts = int(np.median(data.lengths)), data.table.get("start")
    days = size * data.time.step / _DAY
    if (
        starts is not None
        and pd.api.types.is_datetime64_any_dtype(starts)
        and 1 / 24 <= days <= 7.1
    ):
        layout = "%H:%M" if days <= 1.1 else "%a %H:%M"
        shown = starts.iloc[:100] if series is None else starts.iloc[[series]]
        if shown.notna().all() and shown.dt.strftime(layout).nunique() == 1:
            times = shown.iloc[0] + pd.to_timedelta(ends * data.time.step, "s")
            return "from {} to {}".format(*times.strftime(layout))
    unit, per_sample = data.time.display_unit(size)
    return f"from {ends[0] * per_sample:.4g} to {ends[1] * per_sample:.4g} {unit}"


def _in_channel(data: Dataset, channel: int) -> str:
    return f" in {data.channels[channel]}" if len(data.channels) > 1 else ""


def _bound(above: bool, threshold: float, unit: str) -> str:
    return f"{'over' if above else 'up to'} {threshold:.4g} {unit}".rstrip()
