"""Find the period with which a signal repeats."""

import numpy as np

from ushapelet.prepare.signals import block_means, excerpts

MIN_CYCLES = 8
_LONGEST_LAG = 64
_EXCERPT = 4096


def find_period(signal: np.ndarray) -> float | None:
    """The shortest strong period in samples, or None where nothing repeats.

    The signal is seen at coarser and coarser resolutions, each without what is slower than the
    periods that it can show. So neither a trend nor a slower cycle hides a period.
    """
    found = []
    for level in range(max(len(signal) // (MIN_CYCLES * 16), 1).bit_length()):
        block = 1 << level
        parts = [block_means(part, block) for part in excerpts(signal, _EXCERPT * block)]
        if cycle := _cycle(parts, shortest=3 if block == 1 else 14):
            found.append((cycle[0] * block, cycle[1]))
    strongest = max((strength for _, strength in found), default=0)
    return min((period for period, strength in found if strength > strongest / 4), default=None)


def _cycle(parts: list[np.ndarray], shortest: int) -> tuple[float, float] | None:
    """The first clear peak of the autocorrelation, and the variance that repeats with it."""
    from scipy.ndimage import uniform_filter1d
    from scipy.signal import find_peaks

    size = len(parts[0])
    longest = min(_LONGEST_LAG, size // MIN_CYCLES)
    if longest < shortest:
        return None
    stacked = np.array(parts)
    stacked -= np.linspace(stacked[:, 0], stacked[:, -1], size, axis=1)
    stacked -= uniform_filter1d(stacked, longest | 1, axis=1)
    limit = np.quantile(np.abs(stacked), 0.99)  # so that a few artefacts do not decide
    if limit <= 1e-9 * np.abs(parts).max():
        return None
    power = np.abs(np.fft.rfft(stacked.clip(-limit, limit), 2 * size)) ** 2
    covariance = np.fft.irfft(power.mean(axis=0))[: size // 2] / (size - np.arange(size // 2))
    correlation = covariance / covariance[0]

    lags, about = find_peaks(correlation[: 2 * longest], height=0.35, prominence=0.4)
    clear = about["prominences"] >= 0.7 * about["prominences"][lags <= longest].max(initial=0)
    if not clear.any() or not shortest <= lags[clear][0] <= longest:
        return None
    lag = lags[clear][0]
    # Later repeats confirm the period, and each pins it down more finely.
    period, repeats = float(lag), 1
    while (repeats + 1) * period + lag < len(correlation) and repeats < 50:
        reach = max(lag // 6, 1)
        low = round((repeats + 1) * period) - reach
        best = low + correlation[low : low + 2 * reach + 1].argmax()
        if correlation[best] < 0.25:
            break
        repeats += 1
        period = best / repeats
    return (period, covariance[lag]) if repeats > 2 else None
