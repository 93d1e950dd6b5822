"""Index arithmetic for runs of unequal size that lie end to end."""

import numpy as np


def counting(sizes: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... within each run: [0, 1, 0, 1, 2] for sizes [2, 3]."""
    return spans(0, sizes)


def owners(sizes: np.ndarray) -> np.ndarray:
    """The run of each element: [0, 0, 1, 1, 1] for sizes [2, 3]."""
    return np.repeat(np.arange(len(sizes)), sizes)


def spans(starts: np.ndarray | int, sizes: np.ndarray) -> np.ndarray:
    """`range(start, start + size)` of each run, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
