"""The definitions, written for clarity in float64: the oracle for every fast loop."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def normalised_windows(series, length):
    """Z-normalised windows: zeros where flat, NaN where a value is missing."""
    if len(series) < length:
        return np.empty((0, length))
    windows = sliding_window_view(np.asarray(series, float), length)
    windows = windows - windows[:, :1]
    windows = windows - windows.mean(axis=1, keepdims=True)
    spread = windows.std(axis=1, keepdims=True)
    return windows / np.where(spread == 0, 1, spread)


def candidates(data, length):
    return [
        (index, start)
        for index, series in enumerate(data)
        for start, window in enumerate(normalised_windows(series, length))
        if np.isfinite(window).all() and window.any()
    ]


def profiles(data, query):
    """For each series, the distance from the query to each of its windows."""
    (unit,) = normalised_windows(query, len(query))
    return [np.sqrt(((normalised_windows(s, len(query)) - unit) ** 2).mean(axis=1)) for s in data]


def orderline(data, query):
    return np.array([np.fmin.reduce(one, initial=np.nan) for one in profiles(data, query)])


def gap(distances, balance=5):
    """The largest gap over balanced cuts between distinct distances; -inf if there is none."""
    ordered, best = np.sort(distances[~np.isnan(distances)]), -np.inf
    for size in range(2, len(ordered) - 1):
        near, far = ordered[:size], ordered[size:]
        if far[0] - near[-1] > 1e-9 and len(near) < balance * len(far) < balance**2 * len(near):
            best = max(best, far.mean() - far.std() - near.mean() - near.std())
    return best


def gaps(data, length, balance=5):
    return {
        (series, start): gap(orderline(data, data[series][start : start + length]), balance)
        for series, start in candidates(data, length)
    }


def sax_word(window):
    """Symbols 0 to 3 of a z-normalised window."""
    symbols = min(16, len(window))
    means = np.repeat(window, symbols).reshape(symbols, -1).mean(axis=1)
    return np.digitize(means, [-0.6744897501960817, 0, 0.6744897501960817])
