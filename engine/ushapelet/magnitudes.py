"""Arithmetic on values of any magnitude, whose squares could overflow or vanish."""

import numpy as np
from numpy.typing import ArrayLike


def unit_scale(sizes: ArrayLike) -> np.ndarray:
    """The power of two that brings each size near 1. Multiplying by it rounds nothing."""
    return np.ldexp(1.0, -np.maximum(np.frexp(sizes)[1], -1000))


def spread(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The population standard deviation."""
    scale = unit_scale(np.abs(values).max(axis=axis, keepdims=True, initial=0))
    return np.asarray((values * scale).std(axis=axis) / scale.squeeze(axis))
