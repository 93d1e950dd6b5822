"""Unaligned ECG strips with and without one kind of beat, as in the SUSh paper's experiments."""

import numpy as np

import ushapelet

_BEATS = list("NLRBAaJSVrFejnE/fQ?")
# A beat lies wholly in its strip: at 360 Hz, this is its QRS complex and a little on either side.
_MARGIN = 60


def strips(
    recording: ushapelet.Dataset, symbol: str, seed: int, count: int = 160
) -> ushapelet.Dataset:
    """Half hold a beat of `symbol`, and half only normal beats; 150 to 700 samples of lead 1."""
    rng, signal = np.random.default_rng(seed), recording.signal(0)
    beats = recording.events[recording.events["symbol"].isin(_BEATS)]
    times, symbols = beats["sample"].to_numpy(), beats["symbol"].to_numpy()
    labels, series = rng.permutation(np.resize(["N", symbol], count)), []
    for label in labels:
        while True:
            length = rng.integers(150, 701)
            start = rng.choice(times[symbols == label]) - rng.integers(_MARGIN, length - _MARGIN)
            near = symbols[(times > start - _MARGIN) & (times < start + length + _MARGIN)]
            if start >= 0 and start + length <= len(signal) and set(near) <= {"N", label}:
                break
        series.append(signal[start : start + length])
    return ushapelet.Dataset.from_series(series, labels=labels, time=recording.time)
