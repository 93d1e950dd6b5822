"""From timestamps to a timeline in seconds, with months and daylight saving allowed for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ushapelet.io.tables.timeline import Timeline, arrange_ticks, newest_first
from ushapelet.io.tables.times import Times
from ushapelet.io.tables.zones import in_zone, zone_of_clock_changes

_MONTH = 365.25 * 86_400 / 12


def arrange(times: Times, series: np.ndarray | None = None, zone: str | None = None) -> Timeline:
    """`series` numbers each row's series from 0, leaving no number out; None for one series."""
    values = times.values
    series = np.broadcast_to(np.int8(0), len(values)) if series is None else series
    if not isinstance(values, pd.DatetimeIndex):
        line = arrange_ticks(values, series)
        if times.seconds is None:
            return replace(line, step=None)
        return _in_seconds(line, times.seconds, values[line.firsts] * times.seconds)

    if zone:
        values = _in_zone(values, zone, series)
    tick = float(np.timedelta64(1, values.unit) / np.timedelta64(1, "s"))
    line = arrange_ticks(values.asi8, series)
    if line.step and line.step * tick >= 28 * 86_400 and (months := _months(values)) is not None:
        line, tick = arrange_ticks(months, series), _MONTH
    elif values.tz is None and _may_change_clocks(line, tick):
        order = slice(None, None, -1 if newest_first(values.asi8, series) else 1)
        if zone := zone_of_clock_changes(values[order], series[order]):
            line = arrange(times, series, zone)
            note = (
                f"The clock changes for daylight saving as it does in {zone}, so the times were "
                'read as local times there. Set "timezone" to name another zone.'
            )
            return replace(line, notes=[note, *line.notes])
    return _in_seconds(line, tick, values[line.firsts])


def _may_change_clocks(line: Timeline, tick: float) -> bool:
    step = (line.step or 0) * tick
    return line.stamps is not None or bool((abs(line.skipped * step - 3600) < step / 2).any())


def _in_zone(stamps: pd.DatetimeIndex, zone: str, series: np.ndarray) -> pd.DatetimeIndex:
    order = slice(None, None, -1 if newest_first(stamps.asi8, series) else 1)
    return in_zone(stamps[order], zone, series[order])[order]


def _in_seconds(line: Timeline, tick: float, start: pd.DatetimeIndex | np.ndarray) -> Timeline:
    step = float(f"{line.step * tick:.10g}") if line.step else None
    return replace(
        line, step=step, start=start, stamps=None if line.stamps is None else line.stamps * tick
    )


def _months(stamps: pd.DatetimeIndex) -> np.ndarray | None:
    """Months since year 0, if every timestamp is at the same point of its month."""
    if stamps.is_month_end.all() or np.ptp(stamps.day.to_numpy()) <= 2:
        return (stamps.year * 12 + stamps.month).to_numpy(np.int64)
    return None
