"""One channel of a Dataset in the form that the loops read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.dataset import Dataset
from ushapelet.magnitudes import unit_scale

# Variation this far below a series' ordinary steps is rounding dust.
_DUST = 1e-8
_STEPS_SAMPLED = 32


class Samples(NamedTuple):
    """The flat buffer. One of the two arrays is empty, so that a loop compiles only once.

    The loops read values times `scale`, so that squares neither overflow nor vanish in any unit.
    """

    single: np.ndarray
    double: np.ndarray
    channels: int
    channel: int
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Signals:
    """A channel of every series.

    flat_below  per series, the standard deviation (as scaled) up to which a window is flat
    unbroken    per series, the longest stretch without a missing value
    """

    samples: Samples
    starts: np.ndarray
    lengths: np.ndarray
    flat_below: np.ndarray
    unbroken: np.ndarray

    @classmethod
    def of(cls, data: Dataset, channel: int = 0) -> "Signals":
        return cls.over(data.values, data.starts, data.lengths, channel)

    @classmethod
    def over(
        cls, values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, channel: int = 0
    ) -> "Signals":
        flat = np.ascontiguousarray(values).reshape(-1)
        single = flat.dtype == np.float32
        buffers = (flat, np.empty(0)) if single else (np.empty(0, "f4"), np.asarray(flat, float))
        for buffer in buffers:
            buffer.flags.writeable = False
        samples = Samples(buffers[0], buffers[1], values.shape[1], int(channel))
        starts, lengths = np.array(starts, np.int64), np.array(lengths, np.int64)
        unbroken, steps = np.empty_like(lengths), np.zeros((len(starts), _STEPS_SAMPLED))
        peaks = np.empty(len(starts))
        _scan(samples, starts, lengths, unbroken, peaks, steps)
        peaks = np.sort(peaks[peaks > 0])
        scale = float(unit_scale(peaks[len(peaks) // 2])) if len(peaks) else 1.0
        # A high quantile, unlike the range, is not raised by a few spikes or level steps.
        steps.sort(axis=1)
        flat_below = _DUST * scale * steps[:, -_STEPS_SAMPLED // 4]
        return cls(samples._replace(scale=scale), starts, lengths, flat_below, unbroken)

    def __len__(self) -> int:
        return len(self.starts)

    def cut(self, series: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """The windows at `starts` of `series`, one in each row, in float64."""
        single, double, channels, channel, _ = self.samples
        rows = (self.starts[series] + starts)[:, np.newaxis] + np.arange(length)
        return (single if len(single) else double)[rows * channels + channel].astype(float)


@inner_loop
def sample_at(samples: Samples, row: int) -> float:
    at = row * samples.channels + samples.channel
    return samples.scale * (samples.double[at] if len(samples.double) else samples.single[at])


@loop
def _scan(
    samples: Samples,
    starts: np.ndarray,
    lengths: np.ndarray,
    unbroken: np.ndarray,
    peaks: np.ndarray,
    steps: np.ndarray,
) -> None:
    for series in range(len(starts)):
        run, longest, peak = 0, 0, 0.0
        for row in range(starts[series], starts[series] + lengths[series]):
            size = abs(sample_at(samples, row))
            run = 0 if np.isnan(size) else run + 1
            longest, peak = max(longest, run), size if size > peak else peak
        unbroken[series], peaks[series] = longest, peak
        for k in range(_STEPS_SAMPLED if longest > 1 else 0):
            row = starts[series] + k * (lengths[series] - 1) // _STEPS_SAMPLED
            step = abs(sample_at(samples, row + 1) - sample_at(samples, row))
            steps[series, k] = 0.0 if np.isnan(step) else step
