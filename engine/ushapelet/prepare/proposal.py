"""Propose how to turn what was loaded into series that can be compared."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.prepare.around import CutAtAnnotations, CutAtPeaks, marks_beats, usual_symbols
from ushapelet.prepare.audio import Mfcc
from ushapelet.prepare.clock import is_cut, is_dated
from ushapelet.prepare.cuts import PERIODS, CutCalendar, CutWindows, window_for
from ushapelet.prepare.period import find_period
from ushapelet.prepare.resample import Resample
from ushapelet.prepare.spans import as_span, in_samples, in_words
from ushapelet.prepare.step import Step

_SOUND_RATE = 8000
_FEWEST_SERIES = 4
_ENOUGH_PIECES = 8
_EXAMINED_CHANNELS = 3
_EXAMINED_SAMPLES = 2_000_000


@dataclass(frozen=True)
class Proposal:
    """Steps to take, and why, in plain words."""

    steps: tuple[Step, ...]
    reason: str


def propose(data: Any) -> Proposal | None:
    """The sensible steps for recordings, sound or uneven times; None for ready series."""
    dataset = as_dataset(data)
    if not dataset.lengths.any() or is_cut(dataset):
        return None
    if dataset.stamps is not None:
        reason = "The samples are unevenly spaced in time, which would distort their shapes."
        then = propose(Resample().apply(dataset)) or Proposal((), "")
        return Proposal((Resample(), *then.steps), f"{reason} {then.reason}".strip())
    if _is_sound(dataset):
        return _for_sound(dataset)
    if cut := _by_annotations(dataset):
        return cut
    if not is_recording(dataset) or dataset.lengths.max() < 8 * _FEWEST_SERIES:
        return None
    return _by_calendar(dataset) or _by_rhythm(dataset) or _by_windows(dataset)


def is_recording(data: Dataset) -> bool:
    """The data is a few long signals, to be cut, and not a set of series to compare as they are."""
    return (
        not is_cut(data)
        and bool(data.lengths.any())
        and _is_long(len(data), np.median(data.lengths))
    )


def _is_long(count: int, length: float) -> bool:
    return bool(count < _FEWEST_SERIES or length >= (5_000 if count < 20 else 30_000))


def _is_sound(data: Dataset) -> bool:
    fast = data.time is not None and round(data.time.rate) >= _SOUND_RATE
    plain = len(data.channels) <= 2 and not any(data.units)
    return fast and plain and np.median(data.lengths) >= in_samples("100 ms", data.time)


def _for_sound(data: Dataset) -> Proposal:
    mfcc, reason = Mfcc(), "This is sound. Its waveform never repeats exactly, so it is turned into"
    frames = data.lengths / in_samples(mfcc.every, data.time)
    if not _is_long(len(data), np.median(frames)) or frames.max() < 20:
        # A word or a call is too short for one coefficient to tell it from another.
        return Proposal((Mfcc(tuple("23456")),), f"{reason} MFCC curves, which follow the timbre.")
    reason += " an MFCC curve, which follows the timbre"
    # Long enough for a word or a call, and short enough to get a few dozen windows.
    length = next((n for n in (500, 200, 100, 50) if frames.sum() >= 24 * n), 20)
    windows = CutWindows(f"{length / 100:g} s")
    return Proposal((mfcc, windows), f"{reason}, and cut into windows of {windows.length}.")


def _by_annotations(data: Dataset) -> Proposal | None:
    if data.events is None:
        return None
    count = data.events["symbol"].astype(str).isin(usual_symbols(data)).sum()
    if count < _ENOUGH_PIECES * (1 if is_recording(data) else len(data)):
        return None
    what = "annotated beats" if marks_beats(data) else "annotations"
    reason = f"The recording has {count:,} {what}. Each becomes a series, labelled with its symbol."
    return Proposal((CutAtAnnotations(),), reason)


def _by_calendar(data: Dataset) -> Proposal | None:
    if data.time is None or not is_dated(data):
        return None
    # A week of daily values is too short for a shape, so years come before it, if there are some.
    for least, periods in ((12, ("day", "week", "year")), (7, PERIODS)):
        for period in periods:
            samples = round(in_samples(f"1 {period}", data.time), 6)
            count = int((data.lengths // samples).sum())
            if least <= samples <= 100_000 and count >= _ENOUGH_PIECES:
                reason = f"The recording is dated, and covers about {count:,} {period}s."
                return Proposal((CutCalendar(period),), f"{reason} Each becomes a series.")
    return None


def _by_rhythm(data: Dataset) -> Proposal | None:
    from ushapelet.prepare.peaks import detect_peaks, is_rhythmic

    longest = int(data.lengths.argmax())
    for channel, name in enumerate(data.channels[:_EXAMINED_CHANNELS]):
        signal = data.signal(longest, channel)
        where, named = (f" in {name}", name) if len(data.channels) > 1 else ("", None)
        part = signal[max(len(signal) - _EXAMINED_SAMPLES, 0) // 2 :][:_EXAMINED_SAMPLES]
        peaks = detect_peaks(part)
        period = find_period(signal)
        steady = is_rhythmic(peaks.positions, len(part))
        usual = np.median(np.diff(peaks.positions)) if len(peaks.positions) > 1 else 0
        if peaks.sharp and steady:
            every = in_words(as_span(usual, data.time))
            reason = f"A sharp peak comes about every {every}{where}. Each becomes a series."
            return Proposal((CutAtPeaks(channel=named),), reason)
        if period and period >= 8:
            every = in_words(as_span(period, data.time, digits=3))
            reason = f"The recording repeats every {every}{where}. Each cycle becomes a series."
            if steady and _wanders(peaks.positions, period):
                return Proposal((CutAtPeaks(channel=named, shape="waves"),), reason)
            return Proposal((CutWindows(as_span(period, data.time, digits=6)),), reason)
        if peaks.sharp and peaks.striking and len(peaks.positions) >= 2 * _ENOUGH_PIECES:
            reason = f"Sharp peaks stand out{where}. Each becomes a series."
            return Proposal((CutAtPeaks(channel=named),), reason)
    return None


def _wanders(crests: np.ndarray, period: float) -> bool:
    """The cycles keep no fixed beat, as breaths do not, so that fixed windows would slip."""
    return bool(abs(np.exp(2j * np.pi * crests / period).mean()) < 0.7)


def _by_windows(data: Dataset) -> Proposal:
    length = window_for(data)
    reason = (
        "The recording has no annotations, clear peaks or cycle, so it is cut into windows of "
        f"{in_words(length)}. Lengthen them if what you look for lasts longer."
    )
    return Proposal((CutWindows(length),), reason)
