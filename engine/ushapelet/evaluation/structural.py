"""The eight structural measures of section 3.2.7."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation.holdout import one_channel
from ushapelet.evaluation.runner import Run, Snapshots, rate_of, study
from ushapelet.kernels.sampling import at_most
from ushapelet.prepare.period import find_period
from ushapelet.prepare.signals import gapless, gaps

# Each measure's name and meaning.
MEASURES = {
    "trend": ("Trend", "Share of slow drift"),
    "seasonality": ("Seasonality", "Share of a steady cycle"),
    "skewness": ("Skewness", "Peaks (+) or dips (−) stand out"),
    "kurtosis": ("Kurtosis", "Rare, extreme values"),
    "frequency_skewness": ("Frequency skewness", "Few frequencies dominate"),
    "frequency_kurtosis": ("Frequency kurtosis", "Sharp spectral peaks"),
    "serial_correlation": ("Serial correlation", "Values follow the last ten"),
    "bandwidth": ("Bandwidth", "Share of frequencies in use"),
}
# The value at which an unbounded measure has the degree 0.5.
_HALFWAY = {"skewness": 1, "kurtosis": 3, "frequency_skewness": 5, "frequency_kurtosis": 30}
SHORTEST = 8
_MOST_SERIES, _MOST_SAMPLES, _PIECE = 100, 1 << 18, 1 << 16
_LAGS = 10
_SHORT_GAP = 5
_TREND_SPAN = 0.25
_SEASONS = 13
_BAND = (0.05, 0.95)


@study
def structure(
    data: Any, *, channel: int = 0, random_state: Any = 0, n_jobs: int | None = None
) -> Snapshots:
    """The eight measures of a sample of the series, beside those of white noise."""
    data = one_channel(as_dataset(data), channel)
    run = Run("structure", 1, random_state, n_jobs, channel=data.channels[0], rate=rate_of(data))
    yield run.report("Measuring")
    rows = []
    for share, row in measure_sample(data, run.rng):
        rows.append(row)
        yield run.report("Measuring", share)
    series = pd.DataFrame(rows)
    size = int(series["samples"].median())
    noise = pd.DataFrame(map(measure, run.rng.standard_normal((1 + 4096 // size // 2, size))[:9]))
    value, baseline = (table[list(MEASURES)].median() for table in (series, noise))
    names, meanings = zip(*MEASURES.values(), strict=True)
    columns = {"Value": value, "Degree": degree(value), "White noise": baseline}
    run.keep(
        series=series, summary=pd.DataFrame({"Measure": names, **columns, "Meaning": meanings})
    )
    what = "series" if size >= np.median(data.lengths) / 2 else "stretches"
    run.note(f"Medians of {len(series):,} {what}." if len(series) > 1 else "Of one series.")
    yield run.finish(_finding(value, series["period"], data))


def measure(signal: np.ndarray) -> dict[str, float]:
    """The eight measures and the period (NaN where none) of one signal that varies."""
    values = gapless(signal)
    values = (values - values.mean()) / np.ptp(values)
    period = find_period(values)
    trend, season = _decompose(values, period)
    rest = np.var(values - trend - season)
    shares = (1 - rest / max(np.var(values - part), 1e-20) for part in (season, trend))
    amplitudes = np.abs(np.fft.rfft(values))[1:]
    power = np.cumsum(amplitudes**2)
    low, high = np.searchsorted(power, np.multiply(_BAND, power[-1]))
    lags = range(1, min(_LAGS, len(values) // 4) + 1)
    flat = np.ptp(amplitudes) < 1e-9 * amplitudes.max()  # the spectrum of an impulse
    found = [
        *(max(share, 0) for share in shares),
        stats.skew(values),
        stats.kurtosis(values),
        *((0, 0) if flat else (stats.skew(amplitudes), stats.kurtosis(amplitudes))),
        np.mean([values[lag:] @ values[:-lag] for lag in lags]) / (values @ values),
        (high - low + 1) / len(amplitudes),
    ]
    measures = dict(zip(MEASURES, map(float, found), strict=True))
    return measures | {"period": period or np.nan} | ({} if period else {"seasonality": 0.0})


def degree(values: Any) -> Any:
    """Measures, as a Series or the columns of a table, on a scale from -1 to 1."""
    scaled = values.copy()
    for name, halfway in _HALFWAY.items():
        scaled[name] = values[name] / (abs(values[name]) + halfway)
    return scaled


def measure_sample(
    data: Dataset, rng: np.random.Generator
) -> Iterator[tuple[float, dict[str, Any]]]:
    """The share done, and a row, for each of a sample of the series, in their first channel."""
    part = data.take(
        np.sort(rng.permutation(np.flatnonzero(data.lengths >= SHORTEST))[:_MOST_SERIES])
    )
    part, measured = at_most(part, _MOST_SAMPLES, _PIECE, rng), False
    for number, name in enumerate(part.ids):
        signal = _longest_stretch(part.signal(number))
        known = signal[~np.isnan(signal)]
        if len(known) >= SHORTEST and np.ptp(known):
            measured = True
            yield number / len(part), {"series": name, "samples": len(signal), **measure(signal)}
    if not measured:
        raise InputError(
            f"This study needs series that vary over {SHORTEST} samples or more, and "
            "there is none. Check that the right column or channel was loaded."
        )


def _longest_stretch(signal: np.ndarray) -> np.ndarray:
    """Between long gaps. A line drawn across one would pass for a trend."""
    first, end = gaps(np.isnan(signal))
    long = end - first > max(_SHORT_GAP, len(signal) / 100)
    starts, ends = np.append(0, end[long]), np.append(first[long], len(signal))
    longest = np.argmax(ends - starts)
    return signal[starts[longest] : ends[longest]]


def _decompose(values: np.ndarray, period: float | None) -> tuple[np.ndarray, np.ndarray | float]:
    """Trend and season by STL; with no period, by the same smoother with no season."""
    if period is None:
        from statsmodels.nonparametric.smoothers_lowess import lowess

        times, span = np.arange(len(values)), max(_TREND_SPAN, 7 / len(values))
        return lowess(values, times, span, 0, 0.02 * len(values), return_sorted=False), 0.0
    from statsmodels.tsa.seasonal import STL

    # STL takes whole periods, and a cycle of 52.18 samples would drift against them.
    whole, times = round(period), np.arange(len(values))
    grid = np.arange(0, len(values) - 0.5, period / whole)
    jumps = dict.fromkeys(("trend_jump", "low_pass_jump"), whole // 10 + 1)
    parts = STL(np.interp(grid, times, values), whole, _SEASONS, **jumps).fit(inner_iter=2)
    return np.interp(times, grid, parts.trend), np.interp(times, grid, parts.seasonal)


def _finding(value: pd.Series, periods: pd.Series, data: Dataset) -> str:
    def strength(share: float) -> str:
        return "a strong" if share >= 0.6 else "some" if share >= 0.3 else "little"

    band, cycle = float(f"{100 * value['bandwidth']:.2g}"), "no steady cycle"
    if value["seasonality"] >= 0.3:
        period = periods.median()
        span = data.time.describe(period) if data.time else f"{period:,.4g} samples"
        cycle = f"a {'strong' if value['seasonality'] >= 0.6 else 'weak'} cycle of {span}"
    elif value["seasonality"] > 0:
        cycle = "hardly a cycle"
    subject = "The data" if len(data) == 1 else "The usual series"
    return (
        f"{subject} has {strength(value['trend'])} trend ({value['trend']:.2f}) and {cycle}, and "
        f"nine tenths of its power lie in {band:g}% of the frequencies."
    )
