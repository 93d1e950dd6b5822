"""Tell a recording when its samples were taken."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from dataclasses import dataclass, replace
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.clock import is_cut, is_dated
from ushapelet.prepare.spans import Span, spacing_seconds
from ushapelet.prepare.step import Step, listed, setting
from ushapelet.timebase import TimeBase


@dataclass(frozen=True)
class SetTime(Step):
    """Give bare numbers their spacing, start date and time zone, or correct them.

    A step that only filled in what was lacking is recorded with `only_if_unknown`, so that its
    recipe does not overwrite the times of another file that has its own.
    """

    name = "set_time"
    title = "Set the time"
    needs_even_spacing = False

    spacing: Span | None = setting(
        None, "spacing", "Sample spacing", 'Such as "15 min", "1 month" or "360 Hz".'
    )
    start: str | None = setting(
        None, "text", "First sample at", 'Year first, such as "1997-01-01" or "2024-03-09 14:30".'
    )
    timezone: str | None = setting(
        None, "text", "Time zone", 'Such as "Europe/Amsterdam", for daylight saving.', advanced=True
    )
    only_if_unknown: bool = setting(False, "switch", "", "")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.spacing is not None and not isinstance(self.spacing, str):
            raise InputError(
                f'The time between samples needs a unit, such as "{self.spacing} s" or '
                f'"{self.spacing} Hz".'
            )

    def describe(self) -> str:
        spacing = f"the spacing to {self.spacing}" if self.spacing else None
        if str(self.spacing).lower().endswith("hz"):
            spacing = f"the rate to {self.spacing}"
        start = self.start and f"the start to {self.start}"
        zone = self.timezone and f"the time zone to {self.timezone}"
        changes = listed(filter(None, [spacing, start, zone]))
        return f"Set {changes}." if changes else "Keep the times as they are."

    @classmethod
    def _obstacle(cls, data: Dataset) -> str | None:
        return (
            "The recording is already cut. Set its time before the cut." if is_cut(data) else None
        )

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        timed, dated = data.time is not None or data.stamps is not None, is_dated(data)
        step = self
        if self.only_if_unknown:
            step = replace(
                self, spacing=None if timed else self.spacing, start=None if dated else self.start
            )
        corrects = (step.spacing and timed) or (step.start and dated)
        if step.spacing:
            data = replace(data, time=TimeBase(spacing_seconds(str(step.spacing))), stamps=None)
        elif step.start and not timed:
            raise InputError('A start date needs the time between samples too, such as "15 min".')
        if step.start:
            data = replace(data, table=data.table.assign(start=_date(step.start)))
        if step.timezone:
            data = replace(data, table=data.table.assign(start=_in_zone(data, step.timezone)))
        return replace(step, only_if_unknown=not corrects), data


def _date(text: str) -> pd.Timestamp:
    date = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if pd.isna(date) or not text[:4].isdecimal():
        raise InputError(
            f'"{text}" is not a date with the year first. Write it like "1997-01-31" or '
            '"1997-01-31 14:30".'
        )
    return date


def _in_zone(data: Dataset, name: str) -> pd.Series:
    try:
        zone = ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f'There is no time zone "{name}". Write it like "Europe/Paris".') from None
    if not is_dated(data):
        raise InputError("A time zone needs a start date. Give the date of the first sample too.")
    start = data.table["start"].dt
    if start.tz is not None:
        return start.tz_convert(zone)
    return start.tz_localize(zone, ambiguous=np.ones(len(data), bool), nonexistent="shift_forward")
