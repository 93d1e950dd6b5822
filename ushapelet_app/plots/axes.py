"""Time and value axes in the data's own units."""

from typing import NamedTuple

import numpy as np

from ushapelet.dataset import Dataset, class_codes


class TimeAxis(NamedTuple):
    """`per_sample` units of `unit` lie between two evenly spaced samples."""

    data: Dataset
    unit: str
    per_sample: float

    @classmethod
    def of(cls, data: Dataset, span: int | None = None) -> "TimeAxis":
        """An axis that suits `span` samples; by default, the longest series."""
        span = span or int(data.lengths.max())
        return cls(data, *(data.time.display_unit(span) if data.time else ("samples", 1.0)))

    @property
    def label(self) -> str:
        return f"Time ({self.unit})"

    def at(self, series: int, samples: np.ndarray) -> np.ndarray:
        """Where samples of a series lie on the axis."""
        data = self.data
        if data.stamps is None or data.time is None:
            return samples * self.per_sample
        return data.stamps_at(series, samples) * (self.per_sample / data.time.step)

    def between(self, series: int, low: float, high: float) -> tuple[int, int]:
        """The first sample and the number of samples that lie from `low` to `high`."""
        times = self.at(series, np.arange(self.data.lengths[series]))
        first = int(np.searchsorted(times, low))
        return first, int(np.searchsorted(times, high, side="right")) - first


def value_label(data: Dataset, channel: int) -> str:
    return quantity_label(data.channels[channel], data.units[channel])


def quantity_label(name: str, unit: str) -> str:
    name = "Value" if name == "value" else name
    return f"{name} ({unit})" if unit else name


def label_codes(data: Dataset) -> tuple[np.ndarray, list[str]]:
    """The labels in order, and each series' place among them; -1 for a series that has none."""
    if data.labels is None:
        return np.full(len(data), -1), []
    codes, names = class_codes(data.labels)
    return codes, [str(name) for name in names]


def brief(value: float) -> str:
    """Three digits or the whole number: "1,142", where the format "g" gives "1.14e+03"."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{value:z.3g}"


def shorten(text: str, limit: int = 16) -> str:
    """The end is kept too, since that is where long names often differ."""
    return text if len(text) <= limit else f"{text[: limit - 4]}…{text[-3:]}"
