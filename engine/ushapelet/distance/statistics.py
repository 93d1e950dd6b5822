"""Running statistics of windows, and the pieces within which float32 is accurate."""

import numpy as np

from ushapelet.compiling import inner_loop, loop, summing_loop
from ushapelet.distance.signals import Samples, sample_at

# A window that varies by no more than a few roundings of its own values is flat.
_ROUNDING = 4 * float(np.finfo(np.float64).eps)
# Running sums keep the error of the largest window seen, so they restart after a steep fall.
_LARGEST_FALL_FLOAT64 = 1e3
_LARGEST_FALL_FLOAT32 = 32.0
# A change of level harms a dot product once, where a fall harms both of its factors.
_LEVEL_ALLOWANCE = 8.0
# Keeps the products of a piece's values far above float32's slow subnormal range.
_LARGEST_RISE = 1e6


@summing_loop
def moments(values: np.ndarray) -> tuple[float, float]:
    """Mean and sum of squared deviations, in two passes."""
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    mean, squares = total / len(values), 0.0
    for k in range(len(values)):
        squares += (values[k] - mean) * (values[k] - mean)
    return mean, squares


@inner_loop
def _measure_series(
    signal: np.ndarray,
    flat_below: float,
    window: np.ndarray,
    centres: np.ndarray,
    norms: np.ndarray,
) -> None:
    length = len(window)
    root = np.sqrt(length)
    whole, running = 0, False
    anchor = mean = squares = peak = 0.0
    for last in range(len(signal)):
        norms[last] = np.nan
        whole = 0 if np.isnan(signal[last]) else whole + 1
        if whole < length:
            running = False
            continue
        first = last - length + 1
        if running:
            entering, leaving = signal[last] - anchor, signal[first - 1] - anchor
            shift = (entering - leaving) * (1 / length)
            squares += (entering - leaving) * (entering + leaving - 2 * mean - shift)
            mean += shift
            peak = max(peak, max(squares, length * mean * mean))
        if not (running and squares * _LARGEST_FALL_FLOAT64**2 >= peak):
            anchor = signal[first]
            for k in range(length):
                window[k] = signal[first + k] - anchor
            mean, squares = moments(window)
            peak, running = squares, squares < np.inf
        norm = np.sqrt(squares)
        flat = root * max(flat_below, _ROUNDING * abs(signal[first]))
        centres[first] = mean + (anchor - signal[first])
        norms[first] = norm if flat < norm < np.inf else 0.0


@loop
def measure_windows(
    samples: Samples,
    starts: np.ndarray,
    bounds: np.ndarray,
    flat_below: np.ndarray,
    window: np.ndarray,
    measured: np.ndarray,
) -> None:
    """Fill three rows, with the series end to end between `bounds`: signal, centres and norms.

    A centre is a window's mean less its first sample, which stays exact at any offset. A norm is
    that of the centred window: 0 where it is flat, NaN where no whole window starts.
    """
    for series in range(len(starts)):
        low, high = bounds[series], bounds[series + 1]
        signal = measured[0][low:high]
        for k in range(high - low):
            signal[k] = sample_at(samples, starts[series] + k)
        _measure_series(
            signal, flat_below[series], window, measured[1][low:high], measured[2][low:high]
        )


@loop
def find_pieces(
    measured: np.ndarray,
    bounds: np.ndarray,
    length: int,
    longest: int,
    pieces: np.ndarray,
    first_flat: np.ndarray,
) -> int:
    """Write (series, start, windows) for each piece, note flat windows, and count the pieces.

    A piece is a run of whole, varying windows of like size and level. Starting the recurrence
    afresh in each one keeps a spike or a level step from spoiling the windows after it.
    """
    signal, centres, norms = measured[0], measured[1], measured[2]
    level_weight = np.sqrt(length) / _LEVEL_ALLOWANCE
    found = 0
    for series in range(len(first_flat)):
        low, high = bounds[series], bounds[series + 1]
        first_flat[series] = -1
        at = low
        while at < high:
            if not norms[at] > 0:
                if norms[at] == 0 and first_flat[series] < 0:
                    first_flat[series] = at - low
                at += 1
                continue
            first, peak = at, 0.0
            while at < high:
                drift = abs(signal[at] - signal[first] + centres[at] - centres[first])
                peak = max(peak, max(norms[at], drift * level_weight))
                ceiling = min(norms[at] * _LARGEST_FALL_FLOAT32, norms[first] * _LARGEST_RISE)
                if not (norms[at] > 0 and peak <= ceiling):
                    break
                at += 1
            parts = (at - first + longest - 1) // longest
            for part in range(parts):
                begin = (at - first) * part // parts
                pieces[found, 0] = series
                pieces[found, 1] = first - low + begin
                pieces[found, 2] = (at - first) * (part + 1) // parts - begin
                found += 1
    return found
