"""Sound made ready for the studies: one channel, a common rate, and its audible windows."""

from dataclasses import replace

import numpy as np

from ushapelet.dataset import Dataset, class_codes
from ushapelet.discovery.curves import Curves
from ushapelet.errors import InputError
from ushapelet.kernels.plan import AUDIO_RATE, is_audio
from ushapelet.kernels.sampling import at_most, excerpts
from ushapelet.kernels.tape import cut
from ushapelet.prepare.resample import Resample
from ushapelet.runs import spans

_RATE = 16_000
_MOST_SECONDS, _PIECE_SECONDS = 120, 2
# A window this far below the mean power is a pause: 25 dB.
_PAUSE = 0.003


def sound_rate(data: Dataset, name: str = "data") -> float:
    """The rate at which it is analysed: its own, up to the thesis's 16 kHz."""
    if data.time is None:
        raise InputError(
            f"This study is of sound, and the {name} has no sampling rate. Open a sound "
            "recording, or set the rate."
        )
    if not is_audio(data):
        raise InputError(
            f"This study is of sound, sampled at {AUDIO_RATE:,} Hz or more, and the {name} has "
            f"{data.time.rate:.4g} Hz. Open a sound recording."
        )
    return float(min(round(data.time.rate), _RATE))


def as_sound(data: Dataset, rate: float, rng: np.random.Generator) -> Dataset:
    """Up to two minutes of it, mixed down to one channel, at `rate`."""
    own = round(data.time.rate if data.time else rate)
    data = at_most(data, _MOST_SECONDS * own, _PIECE_SECONDS * own, rng)
    values = data.values[spans(data.starts, data.lengths)].mean(axis=1, keepdims=True)
    starts = np.cumsum(data.lengths) - data.lengths
    mono = replace(
        data, values=values, starts=starts, channels=("sound",), units=("",), stamps=None
    )
    return resampled(mono, rate)


def resampled(data: Dataset, rate: float) -> Dataset:
    return Resample(f"{rate:.12f} Hz").apply(replace(data, stamps=None))


def lively_windows(data: Dataset, size: int) -> Dataset:
    """Windows of up to `size` samples, each of mean 0 and power 1, less the pauses."""
    windows = excerpts(data, cut(data, size))
    channels = [Curves.of(windows, channel).centred() for channel in range(len(data.channels))]
    power = np.mean([np.nan_to_num(curves.spreads() ** 2) for curves in channels], axis=0)
    if not power.any():
        raise InputError("The data is silent or constant, in whole or in one of its two parts.")
    sizes = np.repeat(np.sqrt(np.where(power, power, 1)), windows.lengths)
    values = np.column_stack([curves.values / sizes for curves in channels])
    windows = replace(windows, values=values, starts=channels[0].starts)
    return windows.take(power > _PAUSE * power.mean())


def by_label(data: Dataset) -> dict[str, Dataset]:
    """The series of each label, in the labels' order. Those that have none are in no group."""
    if data.labels is None:
        return {}
    codes, names = class_codes(data.labels)
    return {str(name): data.take(codes == code) for code, name in enumerate(names)}
