"""Turn sound into slow curves: MFCC coefficients, or an envelope."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.signals import CHUNK, allocate, rows, thinned
from ushapelet.prepare.spans import Span, in_samples, in_words, whole_samples
from ushapelet.prepare.step import Step, listed, setting

LOWEST_RATE = 1000
_BANDS = 40
_FLOOR = 1e-5  # of the series' greatest amplitude, so that silence has a level at any gain
_FRAME_HELP = "The stretch that each new sample sums up."
_EVERY_HELP = "The time between the new samples."


@dataclass(frozen=True)
class Mfcc(Step):
    """Mel-frequency cepstral coefficients, counted from 1, each as a channel.

    The first is the loudness; the second, as used for bird song, is the balance of low against
    high pitch. Stereo is mixed down first.
    """

    name = "mfcc"
    title = "Turn sound into MFCC"

    coefficients: tuple[str, ...] = setting(
        ("2",),
        "choices",
        "Coefficients",
        "1 is loudness, 2 is low against high pitch, later ones are finer timbre.",
        tuple(str(number) for number in range(1, 21)),
    )
    frame: Span = setting("25 ms", "span", "Frame", _FRAME_HELP, advanced=True)
    every: Span = setting("10 ms", "span", "One every", _EVERY_HELP, advanced=True)
    lowest: float = setting(0.0, "number", "Lowest pitch (Hz)", "Shuts out rumble.", advanced=True)
    highest: float | None = setting(
        None, "number", "Highest pitch (Hz)", "By default half the sampling rate.", advanced=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.coefficients:
            object.__setattr__(self, "coefficients", ("2",))

    def describe(self) -> str:
        plural = "s" * (len(self.coefficients) > 1)
        return (
            f"Turn sound into MFCC coefficient{plural} {listed(self.coefficients)}, "
            f"every {in_words(self.every)}."
        )

    @classmethod
    def _obstacle(cls, data: Dataset) -> str | None:
        if data.time is None or round(data.time.rate) < LOWEST_RATE:
            return f"MFCC needs sound with a known sampling rate of at least {LOWEST_RATE:,} Hz."
        return None

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        from scipy import fft

        assert data.time
        nyquist = round(data.time.rate / 2, 6)
        highest = nyquist if self.highest is None else self.highest
        if not self.lowest < highest <= nyquist:
            raise InputError(
                f"MFCC cannot cover {self.lowest:,g} to {highest:,g} Hz: this sound holds pitches "
                f"up to {nyquist:,g} Hz. Choose a range within that."
            )
        frame = _frame_length(data, self.frame, least=16)
        size = max(512, 1 << (frame - 1).bit_length())
        taper = (np.hanning(frame + 1)[:-1] / (frame / 2)).astype(np.float32)
        bank = _mel_bank(np.fft.rfftfreq(size, data.time.step), self.lowest, highest)
        wanted = [int(number) - 1 for number in self.coefficients]
        cosines = fft.dct(np.eye(_BANDS), norm="ortho")[:, wanted]

        def summarise(frames: np.ndarray, peak: float) -> np.ndarray:
            mono = (frames.mean(axis=1) / peak).astype(np.float32, copy=False)
            power = np.abs(fft.rfft(mono * taper, size)) ** 2
            decibels = 10 * np.log10(np.maximum(power @ bank, _FLOOR**2), dtype=float)
            return (decibels + 20 * np.log10(peak)) @ cosines

        result = _by_frames(data, frame, self.every, len(wanted), summarise)
        channels = tuple(f"MFCC {number}" for number in self.coefficients)
        result = replace(result, channels=channels, units=("",) * len(channels))
        return replace(self, highest=highest), result


@dataclass(frozen=True)
class Envelope(Step):
    """How strongly each channel swings: its standard deviation within a moving frame."""

    name = "envelope"
    title = "Take the envelope"

    frame: Span | None = setting(
        None, "span", "Frame", f"{_FRAME_HELP} By default 25 ms for sound, else 25 samples."
    )
    every: Span | None = setting(None, "span", "One every", _EVERY_HELP, advanced=True)

    def describe(self) -> str:
        frame = "" if self.frame is None else f" over {in_words(self.frame)}"
        every = "" if self.every is None else f", every {in_words(self.every)}"
        return f"Take the envelope{frame}{every}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        span = self.frame if self.frame is not None else "25 ms" if Mfcc.applies(data) else 25
        frame = _frame_length(data, span, least=2)
        every = self.every
        if every is None:
            every = "10 ms" if span == "25 ms" and frame > 2 else max(round(0.4 * frame), 1)
        result = _by_frames(
            data,
            frame,
            every,
            len(data.channels),
            lambda frames, _: frames.std(axis=2, dtype=float),
        )
        return replace(self, frame=span, every=every), result


def _frame_length(data: Dataset, span: Span, least: int) -> int:
    frame = whole_samples(span, data.time, "A frame", least)
    if frame > min(data.lengths.max(), CHUNK):
        raise InputError(f"A frame of {in_words(span)} is too long for this data. Shorten it.")
    return frame


def _mel_bank(pitches: np.ndarray, lowest: float, highest: float) -> np.ndarray:
    """Triangular filters as (pitch, band), evenly spaced on the HTK mel scale."""
    corners = np.geomspace(700 + lowest, 700 + highest, _BANDS + 2) - 700
    bands = [np.interp(pitches, corners[i : i + 3], [0, 1, 0]) for i in range(_BANDS)]
    return np.array(bands, dtype=np.float32).T


def _by_frames(
    data: Dataset,
    frame: int,
    every: Span,
    width: int,
    summarise: Callable[[np.ndarray, float], np.ndarray],
) -> Dataset:
    """A new sample for each frame, a chunk at a time.

    `summarise` gets (frame, channel, sample) values and the series' greatest amplitude. A frame is
    centred on its new sample, so that times do not shift; at the ends, the signal is mirrored.
    """
    hop = in_samples(every, data.time)
    if hop < 1 - 1e-9:
        raise InputError("Frames cannot be less than a sample apart. Take longer steps.")
    result = allocate(data, np.ceil(data.lengths / hop - 1e-9), width)
    batch = max(int(CHUNK / max(frame, hop, 512)), 1)
    for series in np.flatnonzero(data.lengths).tolist():
        signal, target = data.values[rows(data, series)], result.values[rows(result, series)]
        peak = np.fmax(np.fmax.reduce(signal, axis=None), -np.fmin.reduce(signal, axis=None))
        for done in range(0, len(target), batch):
            centres = np.arange(done, min(done + batch, len(target))) * hop
            first = np.minimum(np.round(centres).astype(np.int64), len(signal) - 1) - frame // 2
            low, high = first[0], first[-1] + frame
            overhang = (max(-low, 0), max(high - len(signal), 0))
            stretch = signal[max(low, 0) : high]
            if any(overhang):
                stretch = np.pad(stretch, (overhang, (0, 0)), mode="symmetric")
            frames = np.lib.stride_tricks.sliding_window_view(stretch, frame, axis=0)[first - low]
            target[done : done + batch] = summarise(frames, float(peak) if peak > 0 else 1.0)
    return thinned(result, hop)
