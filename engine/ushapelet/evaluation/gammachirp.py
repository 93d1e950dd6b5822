"""Gammatone and gammachirp filters, and the one that best matches a kernel."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ushapelet.kernels.spectra import spectrum

ORDER = 4
# Bandwidths tried, as multiples of the ear's at the same frequency.
_NARROWEST, _WIDEST = 0.25, 4.0
_MOST_CHIRP = 6.0
_PEAKS = 11


class Filter(NamedTuple):
    """t³ exp(-2π b t) cos(2π f t + c ln t + phase), where b is `width` times 1.019 ERB(f).

    peak  seconds from the kernel's start to the envelope's peak
    """

    correlation: float
    frequency: float
    width: float
    peak: float
    chirp: float
    values: np.ndarray


def erb(frequency: float) -> float:
    """The equivalent rectangular bandwidth of the ear's filter, in Hz."""
    return 24.7 + 0.108 * frequency


def best_filters(kernel: np.ndarray, rate: float) -> tuple[Filter, Filter]:
    """The closest gammatone, and the closest gammachirp, which is at least as close."""
    shape = kernel - kernel.mean()
    shape = shape / (np.linalg.norm(shape) or 1)
    times, span = np.arange(len(shape)) / rate, len(shape) / rate
    found = spectrum(shape)

    def fitted(point: np.ndarray) -> np.ndarray:
        """Of cycles in the kernel, the width's logarithm, the peak's place from 0 to 1, chirp."""
        wave = _wave(times, point[0] / span, np.exp(point[1]), point[2] * span, sum(point[3:]))
        wave -= wave.mean()
        # Turned so that its real and imaginary parts are orthogonal: the best phase is then a sum.
        wave *= np.exp(-0.5j * np.angle(wave @ wave))
        parts = np.array([wave.real, wave.imag])
        return (parts @ shape / (np.square(parts).sum(axis=1) + 1e-12)) @ parts

    def refined(start: np.ndarray) -> tuple[np.ndarray, Filter]:
        point = least_squares(
            lambda point: fitted(point) - shape,
            np.clip(start, *bounds[:, : len(start)]),
            bounds=tuple(bounds[:, : len(start)]),
            ftol=1e-3,
            max_nfev=20,
        ).x
        values = fitted(point)
        place = point[0] / span, np.exp(point[1]), point[2] * span, sum(point[3:])
        return point, Filter(min(float(np.linalg.norm(values)), 1), *place, values)

    bounds = np.array(
        [
            [0.5, np.log(_NARROWEST), 0, -_MOST_CHIRP],
            [len(shape) / 2, np.log(_WIDEST), 1, _MOST_CHIRP],
        ]
    )
    cycles = len(shape) * np.array([found.centre, found.power @ found.frequencies]).clip(1e-9)
    starts = np.array(list(product(cycles, np.log([0.35, 1, 2.8]), np.linspace(0, 1, _PEAKS))))
    point, tone = refined(max(starts, key=lambda start: fitted(start) @ shape))
    return tone, max(tone, refined(np.append(point, 0))[1], key=lambda one: one.correlation)


def _wave(
    times: np.ndarray, frequency: float, width: float, peak: float, chirp: float
) -> np.ndarray:
    """Complex, with an envelope that peaks at 1. `frequency` is that of the moment of the peak."""
    rise = (ORDER - 1) / (2 * np.pi * 1.019 * width * erb(frequency))
    age = np.maximum((times - peak) / rise + 1, 1e-6)
    bend = np.log(age) - age + 1
    return np.exp((ORDER - 1 + 1j * chirp) * bend + 2j * np.pi * frequency * (times - peak))
