"""Put rows in order of series and time, on a regular grid wherever they have one."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ushapelet.io.problems import counted
from ushapelet.timebase import TimeBase

_CHUNK = 1 << 16
_THREADS = 2
# A sample may be this share of a step off its grid; more where rounding explains it.
_JITTER = 0.1
_ROUNDING = 0.4
# Gaps at more than this share of the steps (weekends, nights) are the way of sampling.
_OCCASIONAL = 0.05
_MOST_MISSING = 2


@dataclass(frozen=True)
class Timeline:
    """Where each row goes in the buffer of the series.

    positions  each row's place, or None where the rows are in place already
    firsts     each series' earliest row
    skipped    the number of samples missing in each gap
    step       in the times' own unit until `calendar.arrange` gives it in seconds
    """

    lengths: np.ndarray
    firsts: np.ndarray
    step: float | None = None
    positions: np.ndarray | None = None
    stamps: np.ndarray | None = None
    start: pd.DatetimeIndex | np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    skipped: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def time(self) -> TimeBase | None:
        return TimeBase(self.step) if self.step else None

    def place(self, columns: Sequence[np.ndarray], by_column: bool = False) -> np.ndarray:
        """(sample, column) values, NaN where there is no row; `by_column` is the memory order."""
        if self.positions is None and len(columns) == 1:
            return columns[0][:, np.newaxis]
        placed = np.empty((self.lengths.sum(), len(columns)), order="F" if by_column else "C")

        def fill(rows: slice) -> None:
            where = rows if self.positions is None else self.positions[rows].astype(np.intp)
            for target, column in zip(placed.T, columns, strict=True):
                target[where] = column[rows]

        # Most of the time goes to touching new memory, which threads can share.
        with ThreadPoolExecutor(_THREADS) as pool:
            if len(placed) != len(columns[0]):
                list(pool.map(lambda rows: placed[rows].fill(np.nan), _chunks(len(placed))))
            list(pool.map(fill, _chunks(len(columns[0]))))
        return placed


def in_row_order(series: np.ndarray) -> Timeline:
    """For rows without times."""
    order = np.argsort(series, kind="stable")
    lengths = np.bincount(series)
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    return Timeline(lengths, order[np.cumsum(lengths) - lengths], positions=positions)


def newest_first(ticks: np.ndarray, series: np.ndarray) -> bool:
    steps = np.diff(ticks[:_CHUNK][np.argsort(series[:_CHUNK], kind="stable")])
    return bool((steps < 0).sum() > (steps > 0).sum())


def _chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + _CHUNK) for first in range(0, count, _CHUNK))


def arrange_ticks(ticks: np.ndarray, series: np.ndarray) -> Timeline:
    return _in_order(ticks, series) or _shuffled(ticks, series) or _sorted(ticks, series)


def _in_order(ticks: np.ndarray, series: np.ndarray) -> Timeline | None:
    """Rows that are in order and on an exact grid, but for a few gaps: one pass over them."""
    if len(ticks) < 2 or series[0] or series[1] or ticks[1] <= ticks[0]:
        return None
    step = ticks[1] - ticks[0]
    slack = 0 if ticks.dtype.kind == "i" else step * 1e-6
    firsts, gaps = [np.zeros(1, dtype=np.int64)], []
    for rows in _chunks(len(ticks) - 1):
        rows = slice(rows.start, rows.stop + 1)
        steps, moves = np.diff(ticks[rows]), np.diff(series[rows])
        breaks = np.flatnonzero(moves != 0)
        steps[breaks] = step
        if (moves[breaks] != 1).any() or steps.min() < step - slack:
            return None
        firsts.append(rows.start + 1 + breaks)
        gaps.append(rows.start + 1 + np.flatnonzero(steps > step + slack))
    starts, after = np.concatenate(firsts), np.concatenate(gaps)
    counts = np.diff(starts, append=len(ticks))
    if not len(after):
        return Timeline(counts, starts, float((ticks[counts[0] - 1] - ticks[0]) / (counts[0] - 1)))
    exact = (ticks[after] - ticks[after - 1]) / step - 1
    if abs(exact - np.rint(exact)).max() > 1e-6 or not _fillable(np.rint(exact), len(ticks)):
        return None
    skipped = np.rint(exact).astype(np.int32)
    positions = np.ones(len(ticks), dtype=np.int32)
    positions[0] = 0
    positions[after] += skipped
    np.cumsum(positions, out=positions)
    lengths = positions[starts + counts - 1].astype(np.int64) - positions[starts] + 1
    return _with_gaps(Timeline(lengths, starts, float(step), positions), skipped)


def _fillable(skipped: np.ndarray, rows: int) -> bool:
    """Whether gaps of so many samples each are lapses, to be kept as missing values."""
    return len(skipped) <= max(2, _OCCASIONAL * rows) and skipped.sum() <= _MOST_MISSING * rows


def _with_gaps(line: Timeline, skipped: np.ndarray) -> Timeline:
    note = (
        f"The times skip {counted(int(skipped.sum()), 'sample')}, in "
        f"{counted(len(skipped), 'gap')}. They are kept as missing values."
    )
    return replace(line, skipped=skipped, notes=[note] if len(skipped) else [])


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

    def locate(rows: slice) -> bool:
        owners = series[rows].astype(np.intp)
        exact = (ticks[rows] - lows.take(owners)) / step
        places = np.rint(exact)
        if abs(exact - places).max() > 1e-6:
            return False
        earliest = np.flatnonzero(places == 0)
        firsts[owners[earliest]] = rows.start + earliest
        positions[rows] = where = starts.take(owners) + places.astype(np.intp)
        seen[where] = True
        return True

    with ThreadPoolExecutor(_THREADS) as pool:
        on_grid = all(pool.map(locate, _chunks(len(ticks))))
    return Timeline(lengths, firsts, float(step), positions) if on_grid and seen.all() else None


def _sorted(ticks: np.ndarray, series: np.ndarray) -> Timeline:
    if newest_first(ticks, series):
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

    if fitted and np.abs(elapsed).max() / fitted < 2**53:
        places = np.rint(elapsed / fitted).astype(np.int64)
        lengths = places[starts + counts - 1] + 1
        skipped = np.rint(steps[steps > 1.5 * fitted] / fitted) - 1
        if _fillable(skipped, len(ticks)):
            positions[order] = places + np.repeat(np.cumsum(lengths) - lengths, counts)
            return _with_gaps(Timeline(lengths, firsts, fitted, positions), skipped)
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
    return Timeline(counts, firsts, step, positions, elapsed, notes=[note])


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
