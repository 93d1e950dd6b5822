"""Kernels read as auditory nerve fibres (section 3.2.6): tuning curves, and what follows."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import signal, stats

from ushapelet.errors import InputError

_POINTS = 1 << 14
LOWEST = 50.0
_FLOOR_DB = 60.0
# That of Gaussian noise is 0, and that of a hum is -1.5.
_STEADY_KURTOSIS = 0.5


def gains(kernels: ArrayLike, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies from `LOWEST`, and each (kernel, sample) kernel's response to a tone at each."""
    kernels = np.atleast_2d(np.asarray(kernels, float))
    if kernels.ndim != 2 or not np.isfinite(kernels).all() or not np.ptp(kernels, axis=1).all():
        raise InputError("Tuning needs kernels of one channel that vary and miss no value.")
    size = max(_POINTS, 16 * kernels.shape[1])
    frequencies = np.fft.rfftfreq(size, 1 / rate)
    heard = frequencies >= LOWEST
    centred = kernels - kernels.mean(axis=1, keepdims=True)
    return frequencies[heard], np.abs(np.fft.rfft(centred, size))[:, heard]


def tuning_curves(kernels: ArrayLike, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and each kernel's threshold at each in dB above its lowest."""
    frequencies, gain = gains(kernels, rate)
    relative = np.maximum(gain / gain.max(axis=1, keepdims=True), 10 ** (-_FLOOR_DB / 20))
    return frequencies, -20 * np.log10(relative)


def tuning(kernels: ArrayLike, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Each kernel's characteristic frequency, and Q10: that over its tip's width 10 dB up."""
    frequencies, curves = tuning_curves(kernels, rate)
    tips, widths = curves.argmin(axis=1), []
    for curve, tip in zip(curves, tips, strict=True):
        # With its prominence given as 10 dB, the width at the foot of a peak is the one wanted.
        bases = np.array([10.0]), np.array([0]), np.array([len(curve) - 1])
        widths.append(signal.peak_widths(-curve, [tip], 1, bases)[0][0])
    return frequencies[tips], frequencies[tips] / (np.array(widths) * np.diff(frequencies[:2]))


def q10_slope(frequencies: np.ndarray, q10: np.ndarray) -> float:
    """Of the regression line, for each kHz; NaN where there is no line."""
    if len(frequencies) < 3 or not np.ptp(frequencies):
        return np.nan
    return float(stats.linregress(frequencies / 1000, q10).slope)


def frequency_loss(frequencies: ArrayLike, reference: ArrayLike) -> float:
    """The Kolmogorov-Smirnov distance between two sets of characteristic frequencies."""
    return float(stats.ks_2samp(frequencies, reference, method="asymp").statistic)


def tone_response(kernels: ArrayLike, rate: float, tones: np.ndarray) -> np.ndarray:
    """For each pure tone, the kernel that answers it most, and so would spike first."""
    frequencies, gain = gains(kernels, rate)
    return gain[:, np.searchsorted(frequencies, tones).clip(0, len(frequencies) - 1)].argmax(axis=0)


def steady(kernels: ArrayLike, sound: np.ndarray) -> np.ndarray:
    """Which kernels answer the sound as evenly as hiss or hum would have them: speech is bursts."""
    sound = np.nan_to_num(sound)
    answers = (signal.correlate(sound, kernel, "valid") for kernel in np.asarray(kernels))
    return np.array([stats.kurtosis(answer) < _STEADY_KURTOSIS for answer in answers])
