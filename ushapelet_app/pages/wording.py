"""Figures and places in words."""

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


def progress(job: Job, share: float) -> list[str]:
    """The share that is done and, once it can be told, the time left."""
    left = job.time_left(share) if job.status == "running" else None
    return [f"{int(100 * share)}% done", *([f"about {duration(left)} left"] if left else [])]
