"""Windows laid out for the vector loops: LANES pieces of like size side by side in a group."""

from typing import NamedTuple

import numpy as np

from ushapelet.compiling import loop
from ushapelet.distance.signals import Signals
from ushapelet.distance.statistics import find_pieces, measure_windows
from ushapelet.distance.vectors import LANES, aligned

# The loops take this many windows at a time from `terms`, and `OVERRUN` from `values`.
ROW_MULTIPLE = 4
OVERRUN = 8
HALF_CHANGE, CENTRED_SUM, INVERSE_NORM = 0, 1, 2
TERM_STEP = 3 * LANES
# Smaller values become 0, since their products would be subnormal, which is very slow.
NEGLIGIBLE = 1e-15


class Pack(NamedTuple):
    """The windows of some series. Groups run from the longest pieces to the shortest.

    terms        (row, 3, lane): the two terms of the covariance recurrence, and the inverse norm,
                 which is NaN in padding
    values       (row, lane): each piece less the mean of its first window, scaled as its terms are
    term_rows    where each group begins in `terms`, and where the last one ends
    value_rows   the same for `values`
    series, start, windows
                 (group, lane): each piece's series (a position in the data), its first window,
                 and its number of windows, which is 0 in an empty lane
    flat_series, flat_start
                 the series that have a flat window, and the first one in each
    """

    length: int
    terms: np.ndarray
    values: np.ndarray
    term_rows: np.ndarray
    value_rows: np.ndarray
    series: np.ndarray
    start: np.ndarray
    windows: np.ndarray
    flat_series: np.ndarray
    flat_start: np.ndarray

    @property
    def groups(self) -> int:
        return len(self.windows)

    def group(self, index: int) -> "Pack":
        return self.between(index, index + 1)

    def between(self, first: int, end: int) -> "Pack":
        """Some groups as a pack of their own, in views."""
        terms, values = self.term_rows[first : end + 1], self.value_rows[first : end + 1]
        return self._replace(
            terms=self.terms[terms[0] : terms[-1]],
            values=self.values[values[0] : values[-1]],
            term_rows=terms - terms[0],
            value_rows=values - values[0],
            series=self.series[first:end],
            start=self.start[first:end],
            windows=self.windows[first:end],
        )


def pack_series(signals: Signals, series: np.ndarray, length: int, longest: int) -> Pack:
    """Pack every candidate of `series`, in pieces of at most `longest` windows."""
    bounds = _bounds(signals.lengths[series])
    measured = np.empty((3, bounds[-1]))
    measure_windows(
        signals.samples,
        signals.starts[series],
        bounds,
        signals.flat_below[series],
        np.empty(length),
        measured,
    )
    pieces, first_flat = np.empty((bounds[-1], 3), np.int64), np.empty(len(series), np.int64)
    pieces = pieces[: find_pieces(measured, bounds, length, longest, pieces, first_flat)]
    pieces = pieces[np.argsort(-pieces[:, 2], kind="stable")]
    pieces = np.concatenate([pieces, np.zeros((-len(pieces) % LANES, 3), np.int64)])
    member, start, windows = np.ascontiguousarray(pieces.T).reshape(3, -1, LANES)

    widths = -(-windows[:, 0] // ROW_MULTIPLE) * ROW_MULTIPLE
    term_rows, value_rows = _bounds(widths), _bounds(windows[:, 0] + length + OVERRUN)
    pack = Pack(
        length,
        aligned((term_rows[-1], 3, LANES)),
        aligned((value_rows[-1], LANES), 0),
        term_rows,
        value_rows,
        series[member],
        start,
        windows,
        series[first_flat >= 0],
        first_flat[first_flat >= 0],
    )
    _fill(pack, measured, bounds[member] + start)
    return pack


def _bounds(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)])


@loop
def _fill(pack: Pack, measured: np.ndarray, origins: np.ndarray) -> None:
    """The terms are those of the MPX recurrence (Zimmerman et al., 2019):

    cov(i, j) = cov(i - 1, j - 1) + half_change(i) centred_sum(j) + centred_sum(i) half_change(j)
    """
    signal, centres, norms, length = measured[0], measured[1], measured[2], pack.length
    for group in range(len(origins)):
        terms = pack.terms[pack.term_rows[group] : pack.term_rows[group + 1]]
        for lane in range(LANES):
            first, windows = origins[group, lane], pack.windows[group, lane]
            scale = 1 / norms[first]
            for k in range(windows + length - 1 if windows else 0):
                value = (signal[first + k] - signal[first] - centres[first]) * scale
                value = value if abs(value) > NEGLIGIBLE else 0.0
                pack.values[pack.value_rows[group] + k, lane] = value
            for row in range(len(terms)):
                at, change, total = first + row, 0.0, 0.0
                if 0 < row < windows:
                    entering = signal[at + length - 1]
                    change = (entering - signal[at - 1]) * 0.5 * scale
                    total = (entering - signal[at] - centres[at] - centres[at - 1]) * scale
                terms[row, HALF_CHANGE, lane] = change if abs(change) > NEGLIGIBLE else 0.0
                terms[row, CENTRED_SUM, lane] = total if abs(total) > NEGLIGIBLE else 0.0
                terms[row, INVERSE_NORM, lane] = (
                    norms[first] / norms[at] if row < windows else np.nan
                )
