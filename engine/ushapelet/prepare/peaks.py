"""Find the peaks of a signal, with nothing known of its kind, scale or polarity.

Sharp events (heartbeats, footfalls, spikes) are found in the envelope of a band-pass filter whose
scale is chosen from the signal. Waves (pulse, breath, tides) are found by their crests. Every
distance below is a multiple of that scale, or of the signal's own rhythm.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.signal import find_peaks

from ushapelet.prepare.period import find_period
from ushapelet.prepare.signals import CHUNK, block_means, excerpts, gapless

_STANDS_OUT = 3.0  # times the median of the envelope, which plain noise hardly ever reaches
_STRIKING = 5.0  # times that median, which the flanks of a wave do not reach
_STRONG, _FAINT = 0.35, 0.15  # shares of the height of the neighbouring events
_APART, _SAME_EVENT, _ECHO, _SURROUNDINGS = 10, 20, 45, 200  # in scales
_LONGEST_EVENT = 120  # in scales
_NONE = np.arange(0)


@dataclass(frozen=True, eq=False)
class Peaks:
    """Peaks at `positions`, each the heart of at most `extent` samples that belong to it.

    Sharp peaks are `striking` where they tower over everything around them.
    """

    positions: np.ndarray
    sharp: bool
    extent: float
    striking: bool = False


def detect_peaks(
    signal: np.ndarray, *, shape: str = "auto", direction: str = "auto", sensitivity: float = 1.0
) -> Peaks:
    """The peaks of one channel. See `CutAtPeaks` for the options."""
    if not len(signal):
        return Peaks(_NONE, False, 0)
    scale = None if shape == "waves" else _event_scale(signal)
    events, contrast = _events(signal, scale, direction, sensitivity) if scale else (_NONE, 0)
    sharp = Peaks(events, True, _LONGEST_EVENT * (scale or 0), contrast > _STRIKING)
    rhythmic, striking = is_rhythmic(events, len(signal)), sharp.striking
    if shape == "sharp" or (rhythmic and striking):
        return sharp
    period = find_period(signal)
    if shape == "auto" and len(events):
        per_cycle = len(events) * (period or 0) / len(signal)
        # Modest events, about two to a cycle, are only the two flanks of one wave.
        if not period or per_cycle > 2.5 or (striking and per_cycle > 0.5):
            return sharp
        if rhythmic and per_cycle < 1.25:
            return sharp
    crests = _crests(signal, period, -1 if direction == "down" else 1, sensitivity)
    return Peaks(crests, False, np.inf)


def is_rhythmic(positions: np.ndarray, length: int) -> bool:
    """The positions follow each other at like intervals through most of `length` samples."""
    if len(positions) < 8:
        return False
    intervals = np.diff(positions)
    typical = np.median(intervals)
    usual = (intervals > typical / 2) & (intervals < typical * 2)
    return bool(usual.mean() > 0.8 and intervals[usual].sum() > length / 2)


def _band(signal: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """What the signal holds at `scale`, and the envelope of that."""
    band = ndimage.gaussian_filter1d(signal, scale) - ndimage.gaussian_filter1d(signal, 2 * scale)
    return band, np.sqrt(ndimage.gaussian_filter1d(band * band, 2 * scale))


def _block(scale: float) -> int:
    """Samples to average into one, so that a filter costs the same at every scale."""
    return max(int(scale / 2), 1)


def _event_scale(signal: np.ndarray) -> float | None:
    """The widest scale at which events stand out nearly as well as at the best one.

    Going wide catches broad events beside narrow ones, and shuts out more noise.
    """
    scales = 2 ** np.arange(0, np.log2(max(len(signal) / 100, 1)), 0.5)
    scores = np.array([_standing_out(signal, scale) for scale in scales])
    if not scores.any():
        return None
    best = widest = int(scores.argmax())
    while widest + 1 < len(scales) and scores[widest + 1] >= 0.6 * scores[best]:
        widest += 1
    return float(scales[widest])


def _standing_out(signal: np.ndarray, scale: float) -> float:
    """By how much the envelope's peaks rise above its floor, per sample."""
    block = _block(scale)
    parts = [block_means(part, block) for part in excerpts(signal, 16_384 * block)]
    envelopes = [_band(part, scale / block)[1] for part in parts]
    heights = [one[find_peaks(one, distance=_APART * scale / block)[0]] for one in envelopes]
    floors = [
        max(np.median(e), 1e-9 * np.abs(p).max()) for e, p in zip(envelopes, parts, strict=True)
    ]
    excess = np.concatenate([h - _STANDS_OUT * f for h, f in zip(heights, floors, strict=True)])
    excess = excess[excess > 0]
    if len(excess) < 4:
        return 0
    capped = np.minimum(excess, np.quantile(excess, 0.8, method="lower"))
    return capped.sum() / (block * sum(map(len, parts)))


def _events(
    signal: np.ndarray, scale: float, direction: str, sensitivity: float
) -> tuple[np.ndarray, float]:
    """The events' tips, and their usual height over the floor of the envelope."""
    found = pd.concat([_candidates(signal, scale, first) for first in _chunks(signal, scale)])
    places, heights = found["place"].to_numpy(), found["height"].to_numpy()
    floor = np.maximum(found["floor"].to_numpy(), found["floor"].median() / 2)
    clear = heights > _STANDS_OUT / max(sensitivity, 1) * floor
    if not clear.any():
        return _NONE, 0
    clear &= heights > np.quantile(heights[clear], 0.8) / 20  # not the ripple of a dead stretch
    levels = ndimage.percentile_filter(heights[clear], 75, size=31, mode="mirror")
    relative = heights / np.interp(places, places[clear], levels)
    strength = sensitivity * relative

    chosen = np.flatnonzero((strength > _STRONG) & (heights * sensitivity > 1.5 * floor))
    if is_rhythmic(places[chosen], len(signal)) or _is_dense(places[chosen], scale):
        chosen = _without_echoes(chosen, places, relative, scale)
        chosen = _with_overlooked(chosen, places, strength * (heights > 1.5 * floor))
    else:  # with no rhythm to vouch for it, an event has to stand out by itself
        chosen = _without_echoes(chosen[clear[chosen]], places, relative, scale)
    if not len(chosen):
        return _NONE, 0
    positions = _tips(found.iloc[chosen], direction)
    contrast = np.median(heights[chosen] / np.maximum(floor[chosen], 1e-9 * heights[chosen]))
    return positions[~np.isnan(signal[positions])], float(contrast)


def _is_dense(places: np.ndarray, scale: float) -> bool:
    return len(places) > 8 and np.quantile(np.diff(places), 0.9) < _LONGEST_EVENT * scale


def _chunks(signal: np.ndarray, scale: float) -> range:
    return range(0, len(signal), CHUNK * _block(scale))


def _candidates(signal: np.ndarray, scale: float, first: int) -> pd.DataFrame:
    """The envelope's peaks in one chunk, each with the highest and lowest point near it."""
    block = _block(scale)
    width, end = scale / block, first + CHUNK * block
    around = round(_SURROUNDINGS * width)
    low = max(first - around * block, 0)
    band, envelope = _band(block_means(signal[low : end + around * block], block), width)
    places = find_peaks(envelope, distance=_APART * width)[0]
    places = places[(low + places * block >= first) & (low + places * block < end)]
    stretches = envelope[: max(len(envelope) // around, 1) * around]
    floors = np.median(stretches.reshape(-1, min(around, len(envelope))), axis=1)
    reach = round(0.8 * _APART * width)
    near = (places[:, None] + np.arange(-reach, reach + 1)).clip(0, len(band) - 1)
    columns = {
        "place": low + places * block,
        "height": envelope[places],
        "floor": np.interp(places, (np.arange(len(floors)) + 0.5) * around, floors),
    }
    for name, sign in (("up", 1), ("down", -1)):
        tips = near[np.arange(len(near)), (sign * band[near]).argmax(axis=1)]
        columns |= {name: low + tips * block + block // 2, f"{name} height": sign * band[tips]}
    return pd.DataFrame(columns)


def _without_echoes(
    chosen: np.ndarray, places: np.ndarray, heights: np.ndarray, scale: float
) -> np.ndarray:
    """Without the lesser part of a double event, and the weak wave beside a strong one."""
    while len(chosen) > 2:
        intervals = np.diff(places[chosen])
        rhythm = ndimage.percentile_filter(intervals, 70, size=15, mode="mirror")
        ratio = heights[chosen[1:]] / heights[chosen[:-1]]
        # Capped at the usual height, so that an artefact does not make echoes of its neighbours.
        unequal = np.abs(np.diff(np.log2(np.minimum(heights[chosen], 1)))) > 1
        close = intervals < np.minimum(_SAME_EVENT * scale, 0.4 * rhythm)
        close |= unequal & (intervals < np.minimum(_ECHO * scale, 0.5 * rhythm))
        if not close.any():
            break
        pairs = np.flatnonzero(close)
        chosen = np.delete(chosen, pairs + (ratio[pairs] < 1))
    return chosen


def _with_overlooked(chosen: np.ndarray, places: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """With the best faint candidate of each pause that is too long for the rhythm."""
    while len(chosen) > 2:
        intervals = np.diff(places[chosen])
        rhythm = ndimage.median_filter(intervals, size=15, mode="mirror")
        extra = []
        for pause in np.flatnonzero(intervals > 1.5 * rhythm):
            left, right = chosen[pause : pause + 2]
            inside = np.arange(left + 1, right)
            room = np.minimum(places[inside] - places[left], places[right] - places[inside])
            inside = inside[(room > 0.55 * rhythm[pause]) & (strength[inside] > _FAINT)]
            if len(inside):
                extra.append(inside[strength[inside].argmax()])
        if not extra:
            break
        chosen = np.union1d(chosen, extra)
    return chosen


def _tips(events: pd.DataFrame, direction: str) -> np.ndarray:
    """Each event's tip on the usual side, so that like events line up, unless it is inverted."""
    up, down = events["up height"].to_numpy(), events["down height"].to_numpy()
    if direction != "auto":
        own, other = (up, down) if direction == "up" else (down, up)
        return np.unique(events[direction].to_numpy()[1.5 * own > other])
    usual, rare = ("up", "down") if np.median(up - down) >= 0 else ("down", "up")
    own, other = events[f"{usual} height"], events[f"{rare} height"]
    # An event with two like phases must not flip from one to the other by chance.
    inverted = other * own.median() > own * max(1.5 * own.median(), 3 * other.median())
    return np.unique(np.where(inverted, events[rare], events[usual]))


def _crests(signal: np.ndarray, period: float | None, sign: int, sensitivity: float) -> np.ndarray:
    """The tops of waves that rise well above the troughs beside them."""
    period = period or _mean_period(signal)
    if not period:
        return _NONE
    block = max(int(period / 128), 1)
    cycle = period / block
    wave = ndimage.gaussian_filter1d(sign * block_means(signal, block), cycle / 20)
    places, about = find_peaks(wave, distance=max(cycle / 2, 1), prominence=0, wlen=3 * cycle + 2)
    rises = about["prominences"]
    if not len(rises):
        return places
    usual = ndimage.percentile_filter(rises, 75, size=15, mode="mirror")
    places = places[sensitivity * rises > 0.25 * np.maximum(usual, np.quantile(rises, 0.9) / 5)]
    places = places * block + block // 2
    return places[~np.isnan(signal[places])]


def _mean_period(signal: np.ndarray) -> float | None:
    """For waves without a steady period: the usual time from one high stretch to the next."""
    cycles = []
    for part in map(gapless, excerpts(signal, CHUNK // 4)):
        low, high = np.quantile(part, [0.3, 0.7])
        outer = np.flatnonzero((part <= low) | (part > high))
        cycles.extend(np.diff(outer[1:][np.diff((part[outer] > high).astype(int)) > 0]))
    return float(np.median(cycles)) if cycles else None
