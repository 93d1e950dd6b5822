"""Seeded synthetic series whose classes are known."""

from typing import Literal

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.timebase import TimeBase

TONES = (100, 500, 1000, 2000, 3000)
BACKGROUND = "background"
_SHAPES = np.array(["cylinder", "bell", "funnel"])
_PATTERN_HARMONICS = 6
_PATTERN_TRIES = 200
_WALK_STEP = 0.5
_TONE_ORDERS = ((0, 1, 2, 3, 4), (2, 4, 1, 0, 3), (1, 3, 0, 4, 2))


def cylinder_bell_funnel(
    n_series: int = 300, length: int = 128, *, noise: float = 1.0, random_state: int | None = 0
) -> Dataset:
    """Saito's three classes: a plateau, a rise that drops, and a jump that falls away.

    At length 128 the event begins at 16 to 32 and lasts 32 to 96 samples; other lengths scale
    these. Its height is 6 plus a standard normal number, and `noise` is the standard deviation of
    the white noise on top.
    """
    _check_size(n_series, length, noise)
    rng = np.random.default_rng(random_state)
    kinds = rng.permutation(np.arange(n_series) % len(_SHAPES))
    begin = rng.integers(length // 8, length // 4, (n_series, 1), endpoint=True)
    duration = rng.integers(length // 4, 3 * length // 4, (n_series, 1), endpoint=True)
    height = 6 + rng.standard_normal((n_series, 1))

    values = (np.arange(length, dtype=float) - begin) / duration
    inside = (values >= 0) & (values <= 1)
    values *= np.array([0, 1, -1])[kinds, np.newaxis]
    values += np.array([1, 0, 1])[kinds, np.newaxis]
    values *= inside
    values *= height
    values += rng.normal(0, noise, values.shape)
    return Dataset.from_series(values, labels=_SHAPES[kinds])


def hidden_patterns(
    n_series: int = 300,
    length: int = 200,
    n_classes: int = 3,
    *,
    background: float = 0.25,
    noise: Literal["white", "random walk"] = "white",
    noise_level: float = 0.25,
    pattern_length: int | None = None,
    random_state: int | None = 0,
) -> Dataset:
    """Noise in which each class has its own smooth pattern, once a series, at a random place.

    background      the share of series that hold no pattern; their label is "background", and
                    the others' are "pattern 1", "pattern 2", ...
    noise_level     the standard deviation of white noise, where a pattern's is 1; a random walk
                    takes steps of half that
    pattern_length  in samples; a fifth of `length` by default

    The table's `pattern start` column tells where each pattern lies (None for background). It is
    not numeric, so that the answer does not pass for a covariate.
    """
    _check_size(n_series, length, noise_level)
    size = max(length // 5, 8) if pattern_length is None else pattern_length
    if not 8 <= size <= length:
        raise InputError(f"A pattern of {size} samples does not fit. Choose from 8 to {length}.")
    if n_classes < 1 or not 0 <= background <= 1:
        raise InputError("Give at least one class, and a background share from 0 to 1.")
    if noise not in ("white", "random walk"):
        raise InputError(f'There is no noise called "{noise}". Choose "white" or "random walk".')

    rng = np.random.default_rng(random_state)
    patterns = _unlike_patterns(n_classes, size, rng)
    kinds = np.arange(n_series) % n_classes
    kinds[n_series - round(background * n_series) :] = n_classes
    rng.shuffle(kinds)
    values = rng.normal(0, noise_level, (n_series, length))
    if noise == "random walk":
        np.cumsum(values, axis=1, out=values)
        values *= _WALK_STEP

    rows = np.flatnonzero(kinds < n_classes)
    places = rng.integers(0, length - size, len(rows), endpoint=True)
    values[rows[:, np.newaxis], places[:, np.newaxis] + np.arange(size)] += patterns[kinds[rows]]
    names = np.array([*(f"pattern {k + 1}" for k in range(n_classes)), BACKGROUND])
    starts = np.full(n_series, None)
    starts[rows] = places
    return Dataset.from_series(values, labels=names[kinds], columns={"pattern start": starts})


def pure_tones(seconds: float = 0.25, rate: float = 16_000) -> Dataset:
    """One recording of five sine waves (`TONES`, in Hz), each for `seconds`, in three orders."""
    if not (rate > 2 * max(TONES) and seconds * min(TONES) >= 1):
        raise InputError("The tones need a rate above 6000 Hz and at least 0.01 seconds each.")
    tones = np.sin(2 * np.pi * np.outer(TONES, np.arange(round(seconds * rate)) / rate))
    recording = tones[np.ravel(_TONE_ORDERS)].ravel()
    return Dataset.from_series(
        [recording], ids=["tones"], channels=["sound"], time=TimeBase(1 / rate)
    )


def power_demand(weeks: int = 26, *, random_state: int | None = 0) -> Dataset:
    """One recording of an office's hourly load: working days, quiet weekends, weather and noise."""
    if weeks < 1:
        raise InputError("Ask for at least one week.")
    rng, hours = np.random.default_rng(random_state), np.arange(24)
    open_hours = (np.tanh(hours - 7.5) - np.tanh((hours - 17.5) / 1.5)) / 2
    working_day = open_hours - 0.2 * np.exp(-((hours - 12.5) ** 2))
    busy = np.where(np.arange(7 * weeks) % 7 < 5, 1, 0.15) * rng.normal(1, 0.06, 7 * weeks)
    load = 40 + 60 * np.outer(busy, working_day).ravel()
    weather = np.convolve(rng.standard_normal(len(load)), np.hanning(72), "same")
    load += 0.6 * weather + rng.standard_normal(len(load))
    return Dataset.from_series(
        [load], ids=["office"], channels=["load"], units=["kW"], time=TimeBase(3600)
    )


def _unlike_patterns(count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Smooth waves that end at zero, each the least like the earlier ones at any shift."""
    harmonics = np.arange(1, min(_PATTERN_HARMONICS + count, size // 2) + 1)
    waves = np.sin(np.pi * np.outer(harmonics, np.linspace(0, 1, size)))
    patterns = np.zeros((count, size))
    for index in range(count):
        tries = rng.standard_normal((_PATTERN_TRIES, len(harmonics))) @ waves
        tries /= tries.std(axis=1, keepdims=True)
        spectra = np.fft.rfft(tries, 2 * size)
        likeness = np.zeros(_PATTERN_TRIES)
        for earlier in np.fft.rfft(patterns[:index], 2 * size):
            likeness = np.maximum(likeness, np.fft.irfft(spectra * earlier.conj()).max(axis=1))
        patterns[index] = tries[likeness.argmin()]
    return patterns


def _check_size(n_series: int, length: int, noise: float) -> None:
    if n_series < 1 or length < 8:
        raise InputError("Ask for at least one series of at least 8 samples.")
    if not noise >= 0:
        raise InputError(f"The noise cannot be {noise}. Give a standard deviation of 0 or more.")
