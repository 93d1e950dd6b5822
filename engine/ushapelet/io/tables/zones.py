"""Local time and daylight saving."""

from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ushapelet.errors import InputError

# One zone for each common rule of clock changes. A file shows the rule, never the city.
_ZONES = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "America/Anchorage", "America/Halifax"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "America/Santiago"),
    *("America/Sao_Paulo", "America/Mexico_City", "Asia/Jerusalem", "Africa/Cairo"),
)
_HOUR = np.timedelta64(1, "h")
_ZERO = np.timedelta64(0, "s")


def zone_with_offsets(utc: pd.DatetimeIndex, minutes: np.ndarray) -> tzinfo:
    """A zone whose clocks were `minutes` ahead of UTC at those moments; else UTC."""
    known = ~utc.isna()
    utc, minutes = utc[known], minutes[known]
    if (minutes == minutes[0]).all():
        return timezone(timedelta(minutes=int(minutes[0]))) if abs(minutes[0]) < 1440 else UTC
    changes = np.flatnonzero(np.diff(minutes))[:1000]
    rows = np.concatenate([changes, changes + 1])
    wall = utc[rows].tz_localize(None) + pd.to_timedelta(minutes[rows], unit="min")
    fitting = (z for z in _ZONES if utc[rows].tz_convert(z).tz_localize(None).equals(wall))
    return next((ZoneInfo(zone) for zone in fitting), UTC)


def zone_of_clock_changes(wall: pd.DatetimeIndex, series: np.ndarray) -> str | None:
    """The zone that explains an hour that is skipped or repeated, if there is one."""
    times = wall.to_numpy()
    filed = times[np.argsort(series, kind="stable")]
    order = np.lexsort((times, series))
    within = np.diff(series[order]) == 0
    before, steps = times[order][:-1][within], np.diff(times[order])[within]
    if not (steps > _ZERO).any():
        return None
    step = np.median(steps[steps > _ZERO])
    if step > _HOUR:
        return None
    moves = np.diff(filed)
    back = within & (moves < _ZERO) & (moves > -_HOUR)
    repeated = np.concatenate(
        [before[steps == _ZERO], filed[1:][back] if back.mean() < 0.1 else before[:0]]
    )
    skipped = before[abs(steps - step - _HOUR) < step / 2] + step
    if not len(repeated) and not len(skipped):
        return None

    def explained(zone: str) -> int:
        twice = pd.DatetimeIndex(repeated).tz_localize(zone, "NaT", "shift_forward")
        never = _localize(pd.DatetimeIndex(skipped), zone)
        return int(twice.isna().sum() + never.isna().sum())

    zone = max(_ZONES, key=explained)
    return zone if explained(zone) and not _localize(wall, zone).hasnans else None


def in_zone(stamps: pd.DatetimeIndex, zone: str, series: np.ndarray) -> pd.DatetimeIndex:
    """Timestamps in `zone`. In the hour that comes twice, the rows' order tells which is which."""
    if stamps.tz is not None:
        return stamps.tz_convert(zone)
    summer = np.ones(len(stamps), dtype=bool)
    twice = np.flatnonzero(stamps.tz_localize(zone, "NaT", "shift_forward").isna())
    nights = pd.Series(twice).groupby([series[twice], stamps[twice].normalize()])
    for _, night in nights:
        rows = night.to_numpy()
        back = np.flatnonzero(np.diff(stamps[rows].to_numpy()) < _ZERO)
        summer[rows[back[0] + 1 :] if len(back) == 1 else rows[stamps[rows].duplicated()]] = False
    local = stamps.tz_localize(zone, summer, "NaT")
    if local.hasnans:
        raise InputError(
            f"The time {stamps[local.isna()][0]} does not exist in {zone}, where the clocks went "
            'forward. If the recorder ignores daylight saving, leave "timezone" unset.'
        )
    return local


def _localize(wall: pd.DatetimeIndex, zone: str) -> pd.DatetimeIndex:
    """NaT for the times that `zone` skips."""
    return wall.tz_localize(zone, np.ones(len(wall), dtype=bool), "NaT")
