"""Put rows in order of series and time, on a regular grid wherever they have one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ushapelet.io.problems import counted
from ushapelet.io.tables.times import Times
from ushapelet.io.tables.zones import in_zone, zone_of_clock_changes
from ushapelet.timebase import TimeBase

_CHUNK = 1 << 16
_MONTH = 365.25 * 86_400 / 12
# A sample may be this share of a step off its grid; more where rounding explains it.
_JITTER = 0.1
_ROUNDING = 0.4
# Gaps at more than this share of the steps (weekends, nights) are the way of sampling.
_OCCASIONAL = 0.05
_MOST_GROWTH = 3


@dataclass(frozen=True)
class Timeline:
    """Where each row goes in the buffer of the series.

    positions  each row's place, or None where the rows are in place already
    firsts     each series' earliest row
    step       in the times' own unit until `arrange` returns it in seconds
    """

    lengths: np.ndarray
    firsts: np.ndarray
    step: float | None = None
    positions: np.ndarray | None = None
    stamps: np.ndarray | None = None
    start: pd.DatetimeIndex | np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    flawless: bool = True

    @property
    def time(self) -> TimeBase | None:
        return TimeBase(self.step) if self.step else None

    def place(self, values: np.ndarray) -> np.ndarray:
        """Rows of values as the buffer holds them, NaN where there is no row."""
        if self.positions is None:
            return values
        placed = np.full((self.lengths.sum(), *values.shape[1:]), np.nan)
        for rows in _chunks(len(values)):
            placed[self.positions[rows]] = values[rows]
        return placed


def arrange(times: Times, series: np.ndarray | None = None, zone: str | None = None) -> Timeline:
    """`series` numbers each row's series from 0, leaving no number out; None for one series."""
    values = times.values
    series = np.broadcast_to(np.int8(0), len(values)) if series is None else series
    if not isinstance(values, pd.DatetimeIndex):
        line = _arrange_ticks(values, series)
        if times.seconds is None:
            return replace(line, step=None)
        return _in_seconds(line, times.seconds, values[line.firsts] * times.seconds)

    if zone:
        values = _in_zone(values, zone, series)
    tick = float(np.timedelta64(1, values.unit) / np.timedelta64(1, "s"))
    line = _arrange_ticks(values.asi8, series)
    if line.step and line.step * tick >= 28 * 86_400 and (months := _months(values)) is not None:
        line, tick = _arrange_ticks(months, series), _MONTH
    elif not line.flawless and values.tz is None:
        order = slice(None, None, -1 if _newest_first(values.asi8, series) else 1)
        if zone := zone_of_clock_changes(values[order], series[order]):
            line = arrange(times, series, zone)
            note = (
                f"The clock changes for daylight saving as it does in {zone}, so the times were "
                'read as local times there. Set "timezone" to name another zone.'
            )
            return replace(line, notes=[note, *line.notes])
    return _in_seconds(line, tick, values[line.firsts])


def in_row_order(series: np.ndarray) -> Timeline:
    """For rows without times."""
    order = np.argsort(series, kind="stable")
    lengths = np.bincount(series)
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    return Timeline(lengths, order[np.cumsum(lengths) - lengths], positions=positions)


def _in_zone(stamps: pd.DatetimeIndex, zone: str, series: np.ndarray) -> pd.DatetimeIndex:
    order = slice(None, None, -1 if _newest_first(stamps.asi8, series) else 1)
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


def _newest_first(ticks: np.ndarray, series: np.ndarray) -> bool:
    steps = np.diff(ticks[:_CHUNK][np.argsort(series[:_CHUNK], kind="stable")])
    return bool((steps < 0).sum() > (steps > 0).sum())


def _chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + _CHUNK) for first in range(0, count, _CHUNK))


def _arrange_ticks(ticks: np.ndarray, series: np.ndarray) -> Timeline:
    return _in_place(ticks, series) or _shuffled(ticks, series) or _sorted(ticks, series)


def _in_place(ticks: np.ndarray, series: np.ndarray) -> Timeline | None:
    """Rows that are in order and a constant step apart: one pass, and no memory."""
    if len(ticks) < 2 or series[0] != series[1] or ticks[1] <= ticks[0]:
        return None
    step = ticks[1] - ticks[0]
    slack = 0 if ticks.dtype.kind == "i" else step * 1e-6
    firsts = [np.zeros(1, dtype=np.int64)]
    for rows in _chunks(len(ticks) - 1):
        rows = slice(rows.start, rows.stop + 1)
        steps, moves = np.diff(ticks[rows]), np.diff(series[rows])
        breaks = np.flatnonzero(moves)
        steps[breaks] = step
        if (moves[breaks] != 1).any() or max(steps.max() - step, step - steps.min()) > slack:
            return None
        firsts.append(rows.start + 1 + breaks)
    starts = np.concatenate(firsts)
    lengths = np.diff(starts, append=len(ticks))
    step = (ticks[lengths[0] - 1] - ticks[0]) / (lengths[0] - 1)
    return Timeline(lengths, starts, float(step)) if series[0] == 0 else None


def _shuffled(ticks: np.ndarray, series: np.ndarray) -> Timeline | None:
    """Rows in any order that fill their grids exactly: each row's time gives its place."""
    count = int(series.max()) + 1
    lengths = np.zeros(count, dtype=np.int64)
    lows, highs = np.full(count, ticks.max()), np.full(count, ticks.min())
    for rows in _chunks(len(ticks)):
        owners = series[rows].astype(np.intp)
        np.add.at(lengths, owners, 1)
        np.minimum.at(lows, owners, ticks[rows])
        np.maximum.at(highs, owners, ticks[rows])
    longest = lengths.argmax()
    step = (highs - lows)[longest] / max(lengths[longest] - 1, 1)
    if not step or (abs((highs - lows) / step - (lengths - 1)) > 1e-6).any():
        return None
    starts = np.cumsum(lengths) - lengths
    positions = np.empty(len(ticks), dtype=np.int32)
    seen = np.zeros(len(ticks), dtype=bool)
    firsts = np.empty(count, dtype=np.int64)
    for rows in _chunks(len(ticks)):
        owners = series[rows].astype(np.intp)
        exact = (ticks[rows] - lows.take(owners)) / step
        places = np.rint(exact)
        if abs(exact - places).max() > 1e-6:
            return None
        earliest = np.flatnonzero(places == 0)
        firsts[owners[earliest]] = rows.start + earliest
        positions[rows] = where = starts.take(owners) + places.astype(np.intp)
        seen[where] = True
    return Timeline(lengths, firsts, float(step), positions) if seen.all() else None


def _sorted(ticks: np.ndarray, series: np.ndarray) -> Timeline:
    if _newest_first(ticks, series):
        order = len(ticks) - 1 - np.lexsort((ticks[::-1], series[::-1]))
    else:
        order = np.lexsort((ticks, series))
    counts = np.bincount(series)
    starts = np.cumsum(counts) - counts
    firsts = order[starts]
    elapsed = (ticks[order] - np.repeat(ticks[firsts], counts)).astype(float, copy=False)
    within = np.ones(len(ticks) - 1, dtype=bool)
    within[starts[1:] - 1] = False
    steps = np.diff(elapsed)[within]
    repeats = int((steps == 0).sum())
    step = _usual_step(steps)
    fitted = _fit_grid(elapsed, within, steps, step) if step and not repeats else None
    positions = np.empty_like(order)

    if fitted:
        places = np.rint(elapsed / fitted).astype(np.int64)
        lengths = places[starts + counts - 1] + 1
        gaps = int((steps > 1.5 * fitted).sum())
        if gaps <= max(2, _OCCASIONAL * len(steps)) and lengths.sum() <= _MOST_GROWTH * len(ticks):
            positions[order] = places + np.repeat(np.cumsum(lengths) - lengths, counts)
            note = (
                f"The times skip {counted(lengths.sum() - len(ticks), 'sample')}, in "
                f"{counted(gaps, 'gap')}. They are kept as missing values."
            )
            return Timeline(
                lengths, firsts, fitted, positions, notes=[note] * bool(gaps), flawless=not gaps
            )
    positions[order] = np.arange(len(order))
    if not len(steps):
        return Timeline(counts, firsts, None, positions)
    if repeats:
        note = f"The times are repeated in {counted(repeats, 'row')}"
    else:
        usual = step or 1
        note = (
            f"The times are uneven: steps run from {steps.min() / usual:.3g} to "
            f"{steps.max() / usual:.3g} times the usual one"
        )
    note += ". Every row is kept as one sample; resample to space them evenly."
    return Timeline(counts, firsts, step, positions, elapsed, notes=[note], flawless=False)


def _usual_step(steps: np.ndarray) -> float | None:
    if not steps.any():
        return None
    # Where the clock is coarser than the sampling, many rows share each time.
    coarse = (steps == 0).mean() > 0.3
    return float(steps.mean() if coarse else np.quantile(steps[steps > 0], 0.5, method="lower"))


def _fit_grid(
    elapsed: np.ndarray, within: np.ndarray, steps: np.ndarray, usual: float
) -> float | None:
    """The step of a grid on which every sample has a place of its own, the roundest first."""
    single = steps[abs(steps / usual - 1) < 0.55]
    mean = float(single.mean())
    # Times written with few digits wobble by their last digit: 15, 16, 16, 15 ms at 64 Hz.
    spread = float(np.ptp(single))
    rounded = len(np.unique(np.round(single[:_CHUNK] / usual, 6))) == 2 and len(single) >= 10
    slack = max(_JITTER, spread / mean if rounded and spread / mean <= _ROUNDING else 0)
    strides = np.maximum(np.rint(steps / mean), 1)
    spans = float(steps.sum() / strides.sum())
    round_rate = 1 / float(f"{1 / spans:.3g}")
    for step in (usual, round_rate, float(f"{spans:.3g}"), spans):
        exact = elapsed / step
        places = np.rint(exact)
        near = abs(exact - places).max() <= slack + 1e-9
        if near and np.array_equal(np.diff(places)[within], strides):
            return step
    return None
