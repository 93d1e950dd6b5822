"""Cut recordings into fixed windows or by the calendar."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.clock import is_dated, moments, months_per_sample
from ushapelet.prepare.pieces import cut, refuse_too_many
from ushapelet.prepare.spans import Span, as_span, in_samples, in_words, whole_samples
from ushapelet.prepare.step import Step, setting
from ushapelet.runs import counting, owners
from ushapelet.timebase import parse_duration

SHORTEST = 4
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PERIODS = ("day", "week", "month", "year")
_NAMES = {"day": "%Y-%m-%d", "week": "week of %Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


@dataclass(frozen=True)
class CutWindows(Step):
    """Windows of one length. What is left over at the end is not used."""

    name = "cut_windows"
    title = "Cut into windows"

    length: Span | None = setting(None, "span", "Length", 'Such as "10 s", or a number of samples.')
    every: Span | None = setting(
        None,
        "span",
        "Start one every",
        "Less than the length makes windows overlap. By default they follow each other.",
        advanced=True,
    )

    def describe(self) -> str:
        length = (
            "a length that suits the recording" if self.length is None else in_words(self.length)
        )
        every = "" if self.every is None else f", one every {in_words(self.every)}"
        return f"Cut into windows of {length}{every}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        span = window_for(data) if self.length is None else self.length
        length = whole_samples(span, data.time, "A window", SHORTEST)
        stride = in_samples(span if self.every is None else self.every, data.time)
        if stride < 1 - 1e-9:
            raise InputError("Windows cannot start less than a sample apart. Take longer steps.")
        counts = np.ceil((data.lengths - length + 0.5) / stride).clip(min=0)
        refuse_too_many(counts.sum())
        counts = counts.astype(np.int64)
        series, turns = owners(counts), counting(counts)
        first = np.floor(turns * stride + 0.5).astype(np.int64)
        pieces = pd.DataFrame(
            {
                "series": series,
                "first": first,
                "length": length,
                "interval": _spacing(series, stride),
            }
        )
        if_none = (
            f"No window of {in_words(span)} with values in it fits into {data.describe()}. "
            "Choose a shorter one."
        )
        return type(self)(span, self.every), cut(data, pieces, if_none)


def _spacing(series: np.ndarray, samples: float) -> np.ndarray:
    """The same for all, or rounding and the calendar would pass for facts about the series."""
    return np.where(np.diff(series, prepend=-1) == 0, samples, np.nan)


def window_for(data: Dataset) -> Span:
    """A length that balances the number of windows against the detail in each."""
    samples = np.clip(np.sqrt(data.lengths.sum()), 16, 1000)
    return as_span(
        max(min(samples, np.median(data.lengths) / 2), 2 * SHORTEST), data.time, digits=1
    )


@dataclass(frozen=True)
class CutCalendar(Step):
    """A series per day, week, month or year, by the clock of the data's time zone.

    So the days on which daylight saving begins and ends have 23 and 25 hours.
    """

    name = "cut_calendar"
    title = "Cut by the calendar"

    period: str = setting("day", "choice", "One series per", "The stretch of each series.", PERIODS)
    hour: float = setting(
        0.0, "number", "Begin at hour", "12 keeps each night in one piece.", advanced=True
    )
    first_day: str = setting(
        "Monday", "choice", "Weeks begin on", "Only weeks use this.", WEEKDAYS, advanced=True
    )
    keep_partial: bool = setting(
        False, "switch", "Keep incomplete ends", "The first and last may be short.", advanced=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hour >= 24:
            raise InputError(f"A day has no hour {self.hour:g}. Give one from 0 to under 24.")

    def describe(self) -> str:
        day = f" from {self.first_day}" if self.period == "week" else ""
        hours, minutes = divmod(round(self.hour * 60), 60)
        hour = f", beginning at {hours:02}:{minutes:02}" if self.hour else ""
        ends = ", with the incomplete first and last" if self.keep_partial else ""
        return f"Cut into {self.period}s{day}{hour}{ends}."

    @classmethod
    def _obstacle(cls, data: Dataset) -> str | None:
        if data.time is None or not is_dated(data):
            return "The data has no dates. Set the time between samples and the start date first."
        return None

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        usual = in_samples(f"1 {self.period}", data.time)
        if round(usual, 6) < SHORTEST:
            raise InputError(
                f"A {self.period} holds fewer than {SHORTEST} samples of this data. "
                "Choose a longer period."
            )
        pieces = pd.concat([self._pieces(data, series) for series in range(len(data))])
        pieces["interval"] = _spacing(pieces["series"].to_numpy(), usual)
        if_none = (
            f"The data covers no whole {self.period}. Choose a shorter period, or keep the "
            "incomplete ends."
        )
        return self, cut(data, pieces, if_none)

    def _pieces(self, data: Dataset, series: int) -> pd.DataFrame:
        assert data.time
        size = data.lengths[series]
        start, end = moments(data, np.full(2, series), np.array([0, size]))
        margin = pd.Timedelta(seconds=1.1 * parse_duration(f"1 {self.period}") + 86_400)
        frequency = {
            "day": "D",
            "week": f"W-{self.first_day[:3].upper()}",
            "month": "MS",
            "year": "YS",
        }
        dates = pd.date_range(
            (start.tz_localize(None) - margin).normalize(),
            end.tz_localize(None) + margin,
            freq=frequency[self.period],
            unit="us",
        )
        borders = dates + pd.Timedelta(hours=self.hour)
        if start.tz is not None:
            earlier = np.ones(len(borders), dtype=bool)
            borders = borders.tz_localize(start.tz, ambiguous=earlier, nonexistent="shift_forward")
        if months := months_per_sample(data):
            apart = (dates.year - start.year) * 12 + dates.month - start.month
            places = apart.to_numpy() / months
        else:
            places = (borders - start).total_seconds().to_numpy() / data.time.step
        edges = np.ceil(places - 1e-6).astype(np.int64)
        if self.keep_partial:
            edges = edges.clip(0, size)
        pieces = pd.DataFrame(
            {
                "series": series,
                "first": edges[:-1],
                "length": np.diff(edges),
                "name": dates[:-1].strftime(_NAMES[self.period]),
            }
        )
        if self.period == "day":
            pieces["weekday"] = dates[:-1].day_name()
        return pieces[(pieces["length"] > 0) & (pieces["first"] >= 0)]
