"""Surrogate series: what the data would look like if it were all one kind of noise."""

import numpy as np

from ushapelet.discovery.curves import Curves

_MOST_LAGS = 12
# Coefficients that sum to within this many samples' worth of 1 are those of a random walk.
_UNIT_ROOT = 16
_FITTED_WINDOWS, _MOST_SHUFFLED = 50_000, 500_000
# Distinct values for each sample.
_COARSE = 0.2


def surrogate(
    curves: Curves, rng: np.random.Generator, keep_course: bool = False, keep_gaps: bool = True
) -> Curves:
    """Series of the same lengths and gaps, from one autoregression fitted to them all.

    Each has its own series' mean, size of steps and first values; the steps are drawn from all
    residuals. With `keep_course`, the noise is around the mean course of the series.
    """
    from scipy.signal import lfilter

    matrix = curves.padded()
    known = ~np.isnan(matrix)
    steps = curves.differenced()
    scale = np.nan_to_num(Curves(steps.values**2, steps.lengths).means() ** 0.5)[:, np.newaxis]
    offset = np.nan_to_num(curves.means())[:, np.newaxis]
    matrix = (matrix - offset) / np.where(scale > 0, scale, 1)
    course = np.zeros(matrix.shape[1])
    if keep_course:
        course = _common_course(matrix, known)
    matrix -= course

    size = np.median(curves.lengths)
    lags = int(np.clip(size // 5, 1, _MOST_LAGS))
    coefficients, residuals = _autoregression(matrix, lags, rng)
    denominator = np.concatenate([[1], -coefficients])
    wanders = denominator.sum() < _UNIT_ROOT / size * _step_gain(denominator) and lags < size
    if wanders:
        # Taking out each series' mean makes a random walk look as if it were drawn back to it.
        coefficients, residuals = _autoregression(np.diff(matrix), lags - 1, rng)
        denominator = np.convolve([1, -1], np.concatenate([[1], -coefficients]))
    noise = rng.choice(residuals, matrix.shape)
    # These inputs make the filter begin with real values, so that it needs no run-in.
    first = rng.permutation(np.nan_to_num(matrix[:, :lags]))
    noise[:, :lags] = lfilter(denominator, 1, first, axis=1)
    made = (lfilter([1], denominator, noise, axis=1) + course) * scale + offset
    if wanders:
        made = _as_coarse(np.diff(made, prepend=made[:, :1]), steps, from_lowest=False).cumsum(
            axis=1
        )
    else:
        made = _as_coarse(made, curves, from_lowest=True)
    made[~known & keep_gaps] = np.nan
    return Curves(made[np.arange(made.shape[1]) < curves.lengths[:, np.newaxis]], curves.lengths)


def _as_coarse(made: np.ndarray, real: Curves, from_lowest: bool) -> np.ndarray:
    """Where the usual series takes few values (counts, on and off), such values, rank for rank."""
    samples = [one[~np.isnan(one)].round(9) for one in np.split(real.values, real.starts[1:])]
    samples = [one for one in samples if len(one) and np.ptp(one)]
    levels = [np.unique(one) for one in samples]
    pairs = list(zip(samples, levels, strict=True))
    if not pairs or np.median([len(few) / len(one) for one, few in pairs]) > _COARSE:
        return made
    # Counted in its own smallest step, each series is back on the grid that all of them share.
    counts = [(one - few[0] * from_lowest) / np.diff(few).min() for one, few in pairs]
    pooled = np.sort(np.concatenate(counts).round(3))
    ranks = made.argsort(axis=None).argsort().reshape(made.shape)
    return pooled[ranks * len(pooled) // ranks.size]


def _step_gain(denominator: np.ndarray) -> float:
    """What is left of the filter at frequency 0 once a unit root is divided out."""
    return float(-np.arange(len(denominator)) @ denominator)


def _common_course(matrix: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The mean course, where at least half of the series reach."""
    counts = known.sum(axis=0)
    return np.where(2 * counts >= len(matrix), np.nansum(matrix, axis=0) / np.maximum(counts, 1), 0)


def _autoregression(
    matrix: np.ndarray, lags: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    windows = np.lib.stride_tricks.sliding_window_view(matrix, lags + 1, axis=1)
    # Shuffling every window of long series would cost more than all the rest.
    windows = windows[:, :: max(1, matrix.size // _MOST_SHUFFLED) | 1]
    rows, starts = np.nonzero(~np.isnan(windows[..., 0] + windows[..., -1]))
    chosen = rng.permutation(len(rows))[:_FITTED_WINDOWS]
    windows = windows[rows[chosen], starts[chosen]]
    windows = windows[~np.isnan(windows).any(axis=1)]
    if not len(windows):
        return np.zeros(lags), np.zeros(1)
    past, present = windows[:, -2::-1], windows[:, -1]
    coefficients = np.linalg.lstsq(past, present, rcond=1e-9)[0]
    residuals = present - past @ coefficients
    # Roots outside the unit circle would make the surrogates explode.
    largest = np.abs(np.roots(np.concatenate([[1], -coefficients]))).max(initial=1)
    return coefficients / largest ** np.arange(1, lags + 1), residuals - residuals.mean()
