"""Noise to test against, and the removal of noise with kernels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import signal as filters

from ushapelet.checks import number_above
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.kernels.budget import rank
from ushapelet.kernels.encoding import reconstruct
from ushapelet.kernels.results import Dictionary
from ushapelet.runs import owners, spans
from ushapelet.timebase import require_spacing
from ushapelet.workers import Workers

NOISES = ("white", "pink", "babble")
_VOICES = 6
_EVENTS_A_SAMPLE = 0.2


def flat(data: Dataset) -> np.ndarray:
    """The first channel of every series, each less its mean, end to end."""
    values = data.values[spans(data.starts, data.lengths), 0].astype(float)
    owner, known = owners(data.lengths), ~np.isnan(values)
    sums, counts = (np.bincount(owner[known], w, len(data)) for w in (values[known], None))
    return values - (sums / np.maximum(counts, 1))[owner]


def shaped_like(data: Dataset, values: np.ndarray) -> Dataset:
    """`flat` undone: values that lie end to end, as series of the data's lengths."""
    starts = np.cumsum(data.lengths) - data.lengths
    return replace(data, values=values[:, np.newaxis], starts=starts, stamps=None)


def make_noise(kind: str, source: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` samples of power 1. Babble is overlaid stretches of `source`; "own" is `source`."""
    source = source[~np.isnan(source)]
    if kind == "babble":
        shifts = rng.integers(len(source), size=(_VOICES, 1))
        noise = source.take(shifts + np.arange(size), mode="wrap").sum(axis=0)
    elif kind == "own":
        noise = np.resize(source, size)
    else:
        noise = rng.standard_normal(size)
    if kind == "pink":
        spectrum = np.fft.rfft(noise)
        # Level below one cycle in 1,000 samples, or a long noise would be mostly drift.
        noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(size).clip(1e-3)), size)
    return (noise - noise.mean()) / (noise.std() or 1)


def separate(
    dictionary: Dictionary,
    noisy: Any,
    noise: Any,
    *,
    caution: float = 2.0,
    n_jobs: int | None = None,
) -> Dataset:
    """One channel of `noisy` with the noise taken out. `noise` is a recording of that alone.

    An event is dropped if it is weaker than `caution` times its kernel's usual response to the
    noise, and shrinks the less the stronger it is (a non-negative garrote).
    """
    noisy, alone = as_dataset(noisy), as_dataset(noise)
    if len(noisy.channels) > 1 or len(alone.channels) > 1:
        raise InputError("Noise is taken out of one channel at a time. Give data with one.")
    require_spacing(dictionary.time or noisy.time, alone.time)
    cautions = [number_above("caution", caution, 0)]
    return next(separations(dictionary, noisy, flat(alone), cautions, Workers.create(n_jobs)))


def separations(
    dictionary: Dictionary,
    noisy: Dataset,
    noise: np.ndarray,
    cautions: Sequence[float],
    workers: Workers,
) -> Iterator[Dataset]:
    """`separate` for several degrees of caution, from one encoding."""
    noise = noise[~np.isnan(noise)]
    if len(noise) < 2 * dictionary.lengths.max():
        raise InputError("The noise must be twice as long as a kernel. Give a longer recording.")
    usual = np.array([filters.correlate(noise, k, "valid").std() for k in dictionary.kernels])
    budgets = np.ceil(_EVENTS_A_SAMPLE * noisy.lengths)
    events = rank(dictionary, noisy, budgets, 0.0, workers).events
    ratios = usual[events["kernel"]] / events["amplitude"]
    for caution in cautions:
        kept = events.assign(amplitude=events["amplitude"] * (1 - (caution * ratios) ** 2).clip(0))
        yield reconstruct(dictionary, noisy, kept)


def wiener(noisy: Dataset, signal: np.ndarray, noise: np.ndarray, frame: int) -> np.ndarray:
    """The best fixed linear filter for the spectra of `signal` and `noise`; series end to end."""
    frame = min(frame, len(signal), len(noise)) // 2 * 2
    wanted, unwanted = (
        filters.welch(np.nan_to_num(one), nperseg=frame, detrend=False)[1]
        for one in (signal, noise)
    )
    gains = wanted / np.maximum(wanted + unwanted, np.finfo(float).tiny)
    taps = np.roll(np.fft.irfft(gains), frame // 2)[1:] * np.hanning(frame + 1)[1:-1]
    parts = [
        filters.convolve(np.pad(np.nan_to_num(one), len(taps) // 2, "reflect"), taps, "valid")
        for one in noisy.series
    ]
    return np.concatenate(parts)
