"""Ways to forecast from the samples up to an origin. Each gives changes from the last of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import nnls
from scipy.signal import lfilter

from ushapelet.dataset import Dataset
from ushapelet.kernels.results import Dictionary

_STEPS, _WINDOW_STEPS = 3, 12
_RIDGE = 0.3
_SQUARINGS = 3
# Samples that weigh less than this are forgotten.
_FORGOTTEN = 0.01


class Origins(NamedTuple):
    """Moments from which to forecast.

    last    the value at each
    past    (origin, sample) differences up to it; 0 where there is no value
    future  (origin, step) changes from it
    """

    last: np.ndarray
    past: np.ndarray
    future: np.ndarray

    @classmethod
    def at(
        cls, data: Dataset, series: np.ndarray, samples: np.ndarray, reach: int, horizon: int
    ) -> "Origins":
        places = (samples[:, np.newaxis] + np.arange(-reach, horizon + 1)).clip(0)
        values = data.values[data.starts[series, np.newaxis] + places, 0].astype(float)
        last, past = values[:, reach], np.nan_to_num(np.diff(values[:, : reach + 1]))
        return cls(last, past, values[:, reach + 1 :] - last[:, np.newaxis])

    def take(self, chosen: slice | np.ndarray) -> "Origins":
        return Origins(*(part[chosen] for part in self))


def completions(
    dictionary: Dictionary, past: np.ndarray, horizon: int, forgetting: float
) -> np.ndarray:
    """(origin, step): the kernels that fit the latest differences, continued and summed up."""
    length = int(dictionary.lengths.max())
    reach = int(np.clip(np.log(_FORGOTTEN) / min(np.log(forgetting), -1e-9) + 1, 2, length))
    atoms = _shifts(dictionary, reach, horizon)
    weights = np.sqrt(forgetting ** np.arange(reach)[::-1])
    signed = dictionary.method != "spherical"
    shares = _pursue(past[:, -reach:] * weights, atoms[:, :reach] * weights, _STEPS, signed)
    return np.cumsum(shares @ atoms[:, reach:], axis=1)


def window_codes(
    dictionary: Dictionary, past: np.ndarray, horizon: int, forgetting: float
) -> np.ndarray:
    """Equation 3.7: the last sample of the one code that best fits all the windows so far.

    That is the code of their mean, weighted by age, and it is the same for every step ahead.
    """
    length = int(dictionary.lengths.max())
    levels = np.cumsum(past, axis=1)
    levels -= levels[:, -1:]
    sums, weights = (lfilter([1], [1, -forgetting], v) for v in (levels, np.ones(levels.shape[1])))
    windows = (sums / weights)[:, -length:]
    mean, atoms = windows.mean(axis=1, keepdims=True), _shifts(dictionary, length, 0)
    shares = _pursue(windows - mean, atoms, _WINDOW_STEPS, signed=True)
    return np.repeat(mean + shares @ atoms[:, -1:], horizon, axis=1)


def blend(trials: np.ndarray, future: np.ndarray) -> np.ndarray:
    """(trial, step) weights, none negative, that best turn (trial, origin, step) into `future`."""
    scale = np.abs(future).max() or 1
    steps = range(future.shape[1])
    return np.array([nnls(trials[:, :, h].T / scale, future[:, h] / scale)[0] for h in steps]).T


def best_of(trials: np.ndarray, future: np.ndarray) -> np.ndarray:
    """Weights like those of `blend`, that pick each step's trial with the least error."""
    errors = np.square(trials - future).sum(axis=1)
    return np.eye(len(trials))[:, errors.argmin(axis=0)]


def autoregression(
    early: Origins, late: Origins, test: Origins, orders: Sequence[int]
) -> tuple[np.ndarray, int]:
    """Least squares for each step, at the order that does best from `early` to `late`."""
    level, scale = early.last.mean(), early.past.std() or 1

    def forecast(known: Origins, asked: Origins, order: int) -> np.ndarray:
        rows, wanted = (
            np.c_[
                o.past[:, o.past.shape[1] - order + 1 :],
                o.last - level,
                np.full(len(o.last), scale),
            ]
            for o in (known, asked)
        )
        return wanted @ np.linalg.lstsq(rows, known.future, rcond=1e-8)[0]

    order = min(orders, key=lambda p: np.square(forecast(early, late, p) - late.future).sum())
    both = Origins(*map(np.concatenate, zip(early, late, strict=True)))
    return forecast(both, test, order), order


def _shifts(dictionary: Dictionary, before: int, after: int) -> np.ndarray:
    """Every kernel, with each of its samples in turn as the last of the `before`."""
    padded = np.pad(np.array(dictionary.kernels), ((0, 0), (before - 1, after)))
    return sliding_window_view(padded, before + after, axis=1).reshape(-1, before + after)


def _pursue(windows: np.ndarray, atoms: np.ndarray, steps: int, signed: bool) -> np.ndarray:
    """(window, atom) amplitudes by matching pursuit, each step shared among the atoms that fit.

    One winner alone would make forecasts jump with the noise.
    """
    sizes = np.linalg.norm(windows, axis=1, keepdims=True)
    residual, atoms = (windows / np.where(sizes, sizes, 1)).astype("f4"), atoms.astype("f4")
    energies = np.square(atoms).sum(axis=1)
    energies += _RIDGE * energies.mean()
    total = np.zeros((len(windows), len(atoms)), "f4")
    for _ in range(steps):
        fits = residual @ atoms.T
        amplitudes = (fits if signed else np.maximum(fits, 0)) / energies
        fits *= amplitudes
        fits /= fits.max(axis=1, keepdims=True) + 1e-30
        np.maximum(fits, 1e-3, out=fits)  # powers of less would be subnormal, which is slow
        for _ in range(_SQUARINGS):
            fits *= fits
        amplitudes *= fits / fits.sum(axis=1, keepdims=True)
        residual -= amplitudes @ atoms
        total += amplitudes
    return total * sizes
