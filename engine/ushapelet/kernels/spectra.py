"""The power spectrum of a waveform, with its centre frequency and bandwidth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ushapelet.errors import InputError
from ushapelet.timebase import TimeBase

_PADDING = 16


class Spectrum(NamedTuple):
    """Frequencies are in Hz or, with no time base, in cycles a sample.

    power      sums to 1, over all channels; the waveform's mean is left out
    centre     the frequency of the strongest peak
    bandwidth  that peak's width at half its power
    """

    frequencies: np.ndarray
    power: np.ndarray
    centre: float
    bandwidth: float


def spectrum(waveform: ArrayLike, time: TimeBase | None = None) -> Spectrum:
    """Of a kernel, a u-shapelet's values, or any (time[, channel]) array."""
    values = np.asarray(waveform, float)
    if values.ndim not in (1, 2) or len(values) < 2 or not np.isfinite(values).all():
        raise InputError("A spectrum needs two or more samples, with none missing.")
    values = values.reshape(len(values), -1) / (np.abs(values).max() or 1)
    values = values - values.mean(axis=0)
    size, rate = _PADDING * len(values), time.rate if time else 1.0
    power = np.square(np.abs(np.fft.rfft(values, size, axis=0))).sum(axis=1)
    frequencies = np.fft.rfftfreq(size)
    if power.max() < 1e-20:
        return Spectrum(frequencies * rate, np.zeros_like(power), 0.0, 0.0)
    peak = int(power.argmax())
    width = sum(_half_power_reach(side) for side in (power[peak:], power[peak::-1])) / size
    centre = frequencies[peak]
    if 1.5 * _PADDING <= peak <= len(power) - _PADDING:
        for step in (1 / size, 0.05 / size):
            centre = _fitted_frequency(values, centre, step)
    return Spectrum(frequencies * rate, power / power.sum(), float(centre * rate), width * rate)


def describe_period(frequency: float, time: TimeBase | None) -> str:
    """The length of one cycle in words, such as "24 h" or "12.5 samples"."""
    if not frequency:
        return "none"
    return time.describe(time.rate / frequency) if time else f"{1 / frequency:.4g} samples"


def _half_power_reach(power: np.ndarray) -> float:
    below = np.flatnonzero(power < power[0] / 2)
    if not len(below):
        return len(power) - 1.0
    inside, outside = power[below[0] - 1 : below[0] + 1]
    return float(below[0] - 1 + (inside - power[0] / 2) / (inside - outside))


def _fitted_frequency(values: np.ndarray, near: float, step: float) -> float:
    """That of the best-fitting sinusoid: the peak of a few cycles is pulled by its mirror image."""
    trials = near + step * np.arange(-2, 3)
    waves = np.exp(2j * np.pi * np.outer(trials, np.arange(len(values))))
    waves -= waves.mean(axis=1, keepdims=True)
    bases = np.linalg.qr(np.stack([waves.real, waves.imag], axis=2)).Q
    fits = np.square(np.einsum("ftb,tc->fbc", bases, values)).sum(axis=(1, 2))
    best = int(np.clip(fits.argmax(), 1, 3))
    before, at, after = fits[best - 1 : best + 2]
    bend = 2 * at - before - after
    return trials[best] + (step * np.clip((after - before) / (2 * bend), -1, 1) if bend > 0 else 0)
