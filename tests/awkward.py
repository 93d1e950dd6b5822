"""Small seeded data sets with the features that break fast distance code."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def _place(rng, series):
    return rng.integers(len(series))


def ragged(rng, series):
    return series[: rng.integers(2, len(series) + 1)] if rng.random() < 0.6 else series


def gaps(rng, series):
    at = _place(rng, series)
    series[at : at + rng.integers(0, 4)] = np.nan
    return series


def flat_tail(rng, series):
    at = _place(rng, series)
    series[at:] = series[at] if rng.random() < 0.5 else series[at:]
    return series


def spike(rng, series):
    series[_place(rng, series)] += 10.0 ** rng.integers(0, 13)
    return series


def step(rng, series):
    series[_place(rng, series) :] += 10.0 ** rng.integers(0, 10)
    return series


def fading(rng, series):
    return series * np.geomspace(1, 10.0 ** rng.integers(-4, 5), len(series))


def offset(rng, series):
    return series + 1e9


def tiny(rng, series):
    return series * 1e-9


def whole_numbers(rng, series):
    return series.round()


TROUBLES = [whole_numbers, fading, spike, step, flat_tail, offset, tiny, gaps, ragged]


def make(seed, troubles=(), count=11, size=40):
    """Noisy walks, every other one with a bump."""
    rng = np.random.default_rng(seed)
    data = []
    for index in range(count):
        series = rng.normal(size=size).cumsum() / 2 + rng.normal(size=size) / 4
        at = rng.integers(size - 8)
        series[at : at + 8] += index % 2 * np.array([0, 4, 8, 2, -5, -6, 3, 0])
        for trouble in sorted(troubles, key=TROUBLES.index):
            series = trouble(rng, series)
        data.append(series)
    return data


data_sets = st.builds(
    make,
    st.integers(0, 10_000),
    st.lists(st.sampled_from(TROUBLES), max_size=3, unique=True),
    st.integers(8, 20),
    st.integers(24, 44),
)
lengths = st.integers(4, 19)
