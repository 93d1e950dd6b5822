"""What is settled before learning: checks, scale, lengths, batches and the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.kernels.tape import Pieces, Reel, Tape, cut, read, resting_levels
from ushapelet.timebase import to_samples

Length = int | str | Sequence[int | str] | None

SHORTEST, LONGEST, MOST_KERNELS = 3, 8192, 512
AUDIO_RATE = 4000
_TABLE_LIMIT = 1 << 24
_SCAN = 1 << 18
_SMALLEST_BATCH, _LARGEST_BATCH = 1 << 16, 1 << 17
# A signal counts as non-negative while its negative values carry less of its energy than this.
_NEGATIVE_SHARE = 0.05
_NOISE_FRAME = 32
_SIGMAS = 4.0
_USUAL_LENGTH = 200
_MOST_CHOSEN, _MOST_FOR_SOUND = 16, 32
_ALL_MISSING = "Every value is missing, so there is nothing to learn. Load other data."


def is_audio(data: Dataset) -> bool:
    return data.time is not None and data.time.rate >= AUDIO_RATE


def kernel_lengths(length: Length, data: Dataset) -> list[int]:
    """The distinct lengths in samples, shortest first."""
    longest = int(data.lengths.max(initial=0))
    if not longest:
        raise InputError(_ALL_MISSING)
    if longest < SHORTEST:
        raise InputError(
            f"The signal is too short to have a shape. Give {SHORTEST} samples or more."
        )
    if length is None:
        return [min(_natural_length(data), longest)]
    given = [length] if np.ndim(length) == 0 else list(length)  # type: ignore[arg-type]
    lengths = sorted({to_samples(one, data.time) for one in given})  # type: ignore[arg-type]
    if not lengths or lengths[0] < SHORTEST:
        raise InputError(
            f"A kernel of {lengths[0] if lengths else 0} samples is too short to have a shape. "
            f"Use {SHORTEST} or more, or leave the length out to have it chosen."
        )
    if lengths[-1] > longest:
        raise InputError(
            f"A kernel of {lengths[-1]:,} samples is longer than the signal, which has "
            f"{longest:,}. Use a shorter length, or leave it out to have it chosen."
        )
    if lengths[-1] > LONGEST:
        raise InputError(
            f"A kernel may have up to {LONGEST:,} samples, not {lengths[-1]:,}. "
            "Use a shorter length, or resample the signal to a lower rate."
        )
    return lengths


def most_chosen(data: Dataset) -> int:
    """The kernels to begin with where their number is left open."""
    return _MOST_FOR_SOUND if is_audio(data) else _MOST_CHOSEN


def batch_size(count: int, frame: int) -> int:
    return int(np.clip(16 * count * frame, _SMALLEST_BATCH, max(_LARGEST_BATCH, 64 * frame)))


def require_room(count: int, frame: int) -> None:
    """Pursuit keeps a table of every kernel against every other."""
    if count * count * frame > _TABLE_LIMIT:
        raise InputError(
            f"{count} kernels of {frame:,} samples are too many. At that length, use "
            f"{int((_TABLE_LIMIT / frame) ** 0.5)} or fewer."
        )


def likely_length(data: Dataset) -> int:
    """The natural length of sound, and a guess at any other that reads no samples."""
    usual = 0.02 * data.time.rate if data.time and is_audio(data) else _USUAL_LENGTH
    return round(min(usual, _room(data), 1024))


def _room(data: Dataset) -> float:
    sizes = data.lengths[data.lengths >= SHORTEST]
    usual = float(np.median(sizes)) if len(sizes) else SHORTEST
    return max(usual / 3, min(usual, 8))


def _natural_length(data: Dataset) -> int:
    """20 ms of sound; else a beat or a period; else a burst, or two of the main waves."""
    if is_audio(data):
        return likely_length(data)
    from ushapelet.prepare.peaks import detect_peaks, is_rhythmic
    from ushapelet.prepare.period import find_period

    room = _room(data)
    signal = data.signal(int(data.lengths.argmax()))[:_SCAN].astype(float)
    signal = signal[~np.isnan(signal)]
    if len(signal) < 16 or not np.ptp(signal):
        return round(min(room, 64))
    signal = (signal - signal.mean()) / np.ptp(signal)
    peaks = detect_peaks(signal)
    beats = peaks.sharp and is_rhythmic(peaks.positions, len(signal))
    if period := np.median(np.diff(peaks.positions)) if beats else find_period(signal):
        return round(min(period * np.ceil(16 / period), room, 1024))
    power = np.abs(np.fft.rfft(signal)) ** 2
    cycles = max(int(np.searchsorted(power.cumsum(), power.sum() / 2)), 1)
    span = max(2 * len(signal) / cycles, 1.5 * _burst(signal))
    return round(min(np.clip(span, 32, 256), room))


def _burst(signal: np.ndarray) -> int:
    """The lag at which the signal's loudness has forgotten itself."""
    envelope = np.abs(np.fft.ifft(np.fft.rfft(signal), len(signal)))
    spectrum = np.fft.rfft(envelope - envelope.mean(), 2 * len(signal))
    likeness = np.fft.irfft(np.abs(spectrum) ** 2)
    return int(np.argmax(likeness < 0.05 * likeness[0]))


@dataclass(frozen=True, eq=False)
class Batches:
    """Random pieces of the data, the louder more often; or all of it, where it fits a batch."""

    reel: Reel
    pieces: Pieces
    chances: np.ndarray
    size: int

    @classmethod
    def of(cls, data: Dataset, method: str, frame: int, count: int) -> "Batches":
        size = batch_size(count, frame)
        whole = data.lengths.sum() + len(data) * frame <= size
        pieces = cut(data, size if whole else max(16 * frame, 2048))
        split = method == "nmf" and _is_signed(data, pieces)
        levels = resting_levels(data, floor=method == "nmf" and not split)
        scales, loudness = _measure(data, pieces, levels)
        heard = loudness > 0
        reel = Reel(data, levels, scales, split, frame)
        return cls(reel, pieces.take(heard), loudness[heard] / loudness.sum(), size)

    @property
    def whole(self) -> bool:
        return bool(np.sum(self.pieces.size + self.reel.frame) <= self.size)

    def draw(self, rng: np.random.Generator) -> list[Tape]:
        pieces, frame = self.pieces, self.reel.frame
        if not self.whole:
            count = min(int(self.size / np.mean(pieces.size + frame)) + 1, len(pieces.size))
            pieces = pieces.take(np.sort(rng.choice(len(pieces.size), count, False, self.chances)))
        room = max(_SMALLEST_BATCH + 2048, 8 * frame) if self.size == _SMALLEST_BATCH else 1 << 15
        return [self.reel.tape(part) for part in pieces.packed(room, frame)]


def _is_signed(data: Dataset, pieces: Pieces) -> bool:
    zero = np.zeros((len(data), len(data.channels)))
    above = below = zero[0]
    for part in pieces.packed(_SCAN // len(data.channels), 0):
        values = np.nan_to_num(read(data, part, zero))
        above = np.hypot(above, _norms(np.maximum(values, 0)))
        below = np.hypot(below, _norms(np.minimum(values, 0)))
    return bool(np.any(below > np.sqrt(_NEGATIVE_SHARE) * np.hypot(above, below)))


def _norms(values: np.ndarray, starts: np.ndarray | None = None) -> np.ndarray:
    """Of each channel, or each piece of it, with no overflow whatever the unit."""
    top = np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    squares = np.square(values / top)
    return top * np.sqrt(
        squares.sum(axis=0) if starts is None else np.add.reduceat(squares, starts)
    )


def _measure(data: Dataset, pieces: Pieces, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's root mean square about the levels, and how loud each piece is."""
    parts, counts = [], np.zeros(len(data.channels))
    for part in pieces.packed(_SCAN // len(data.channels), 0):
        values = read(data, part, levels)
        missing = np.isnan(values)
        values[missing] = 0
        counts += len(values) - missing.sum(axis=0)
        parts.append(_norms(values, np.cumsum(part.size) - part.size))
    if not counts.any():
        raise InputError(_ALL_MISSING)
    norms = np.vstack(parts)
    scales = _norms(norms) / np.sqrt(np.maximum(counts, 1))
    varies = scales > 4 * np.finfo(float).eps * np.abs(levels).max(axis=0)
    if not varies.any():
        raise InputError(
            f"The signal is {'constant' if levels.any() else 'silent (all zero)'}, so it has no "
            "waveforms to learn. Check that the right column or channel was loaded."
        )
    scales = np.where(varies, scales, np.maximum(scales.max(), np.abs(levels).max(axis=0)))
    return scales, np.linalg.norm(norms / scales, axis=1)


def threshold_for(tapes: Sequence[Tape], lengths: Sequence[int]) -> float:
    """The least amplitude of an event, where each channel's root mean square is 1.

    It is four standard deviations of the noise, but no less than a level set by the signal's
    scale, so that a clean signal is still coded sparsely, and no more than a usual window holds.
    """
    size = len(tapes[0].values) * lengths[0]
    return float(min(max(_SIGMAS * _noise(tapes), 0.5 * size**0.25), 0.7 * size**0.5))


def drift(tapes: Sequence[Tape], frame: int) -> float:
    """The share of the variance that lies in the medians of stretches of eight frames."""
    size, parts = 8 * frame, []
    for tape in tapes:
        values = tape.fold(tape.values)
        for origin, count in zip(tape.origins, tape.pieces.size // size, strict=True):
            parts.append(values[:, origin : origin + count * size].reshape(len(values), -1, size))
    stretches = np.concatenate(parts, axis=1)
    if not stretches.size:
        return 0.0
    slow, whole = np.median(stretches, axis=2).var(axis=1), stretches.var(axis=(1, 2))
    return float(slow.sum() / (whole.sum() or 1))


def _noise(tapes: Sequence[Tape]) -> float:
    """From the floor of the spectrogram: the quiet quarter of the time, at the median frequency."""
    window, powers = np.hanning(_NOISE_FRAME + 2)[1:-1], []
    for tape in tapes:
        values = tape.fold(tape.values)
        shape = len(values), -1, _NOISE_FRAME
        whole = tape.present[:, : values.shape[1]].reshape(shape).all(axis=(0, 2))
        frames = values.reshape(shape)[:, whole][:, :: max(whole.sum() // 256, 1)]
        powers.append(np.abs(np.fft.rfft(frames * window)[..., 1:-1]) ** 2 / np.sum(window**2))
    power = np.concatenate(powers, axis=1)
    if power.shape[1] < 4:
        return 0.0
    floor = np.median(np.quantile(power, 0.25, axis=1), axis=1) / -np.log(0.75)
    return float(np.sqrt(floor.mean()))
