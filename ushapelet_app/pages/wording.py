"""Figures and places in words."""

import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.timebase import TimeBase
from ushapelet_app.state.jobs import Job

_SECONDS = TimeBase(1.0)


def duration(seconds: float) -> str:
    if seconds >= 120:
        return _SECONDS.describe(seconds)
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def length(data: Dataset, samples: int) -> str:
    """Such as "50" or, with a time base, "50 (139 ms)"."""
    return f"{samples:,} ({data.time.describe(samples)})" if data.time else f"{samples:,}"


def place(data: Dataset, shapelet: Shapelet) -> str:
    """Such as "series 17" or "series 17, gyroscope x"."""
    channel = f", {data.channels[shapelet.channel]}" if len(data.channels) > 1 else ""
    return f"series {data.ids[shapelet.series]}{channel}"


def moment(data: Dataset, series: int) -> str:
    """When a series that was cut from a recording begins: "a Monday", or "at 12 min 7.5 s"."""
    start = data.table["start"].iloc[series] if {"start", "offset"} <= set(data.table) else None
    if start is None or pd.isna(start) or data.time is None:
        return ""
    if isinstance(start, pd.Timestamp):
        return f"a {start:%A}" if data.lengths[series] * data.time.step < 100_000 else ""
    minutes, seconds = divmod(round(float(start), 1), 60)
    if minutes >= 24 * 60:
        return f"at {_SECONDS.describe(start)}"
    return f"at {minutes:.0f} min {seconds:.1f} s" if minutes else f"at {seconds:.1f} s"


def progress(job: Job, share: float) -> list[str]:
    """The share that is done and, once it can be told, the time left."""
    left = job.time_left(share) if job.status == "running" else None
    return [f"{int(100 * share)}% done", *([f"about {duration(left)} left"] if left else [])]
