"""Keep the number of points drawn small, however much data there is."""

from collections.abc import Iterable

import numpy as np
from tsdownsample import NaNMinMaxDownsampler

Line = tuple[np.ndarray, np.ndarray]
_GOLDEN = 0.6180339887


def spread(items: np.ndarray, limit: int) -> np.ndarray:
    """Up to `limit` evenly spaced items, the first and the last among them."""
    if len(items) <= limit:
        return items
    return items[np.linspace(0, len(items) - 1, limit).round().astype(int)]


def outline(values: np.ndarray, limit: int) -> np.ndarray:
    """The positions of about `limit` samples that keep a line's ends, peaks and breaks."""
    if len(values) <= limit:
        return np.arange(len(values))
    kept = NaNMinMaxDownsampler().downsample(np.ascontiguousarray(values), n_out=limit // 2 * 2)
    return np.union1d(kept.astype(np.int64), [0, len(values) - 1])


def extent(values: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest value; 0 and 1 where there is none."""
    present = values[~np.isnan(values)]
    return (float(present.min()), float(present.max())) if len(present) else (0.0, 1.0)


def scatter(series: np.ndarray) -> np.ndarray:
    """Heights within a row from 0 to 1, which depend on the series alone."""
    return 0.2 + 0.6 * (series * _GOLDEN % 1)


def joined(lines: Iterable[Line]) -> Line:
    """Many lines as one with breaks, which is far cheaper to send and to draw."""
    xs, ys = [np.empty(0)], [np.empty(0)]
    for x, y in lines:
        xs += [x, np.array([np.nan])]
        ys += [y, np.array([np.nan])]
    return np.concatenate(xs), np.concatenate(ys)
