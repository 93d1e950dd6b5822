"""Features as standard scores."""

from dataclasses import dataclass

import numpy as np

from ushapelet.clustering.consensus.features import Key
from ushapelet.magnitudes import unit_scale

# A standard score counts up to here, so that one wild series cannot own a component.
_CLIP = 6


@dataclass(frozen=True, eq=False)
class Scaling:
    """A longer series has closer matches by chance alone, so `slope` times its size is taken off.

    least  values below this are raised to it
    sizes  the least, mean and greatest size seen
    """

    least: np.ndarray
    centre: np.ndarray
    slope: np.ndarray
    scale: np.ndarray
    sizes: tuple[float, float, float]

    @classmethod
    def fit(cls, key: Key, block: np.ndarray, sizes: np.ndarray) -> "Scaling":
        least = np.full(block.shape[1], -np.inf, block.dtype)
        if key.measure == "distance":  # a u-shapelet's zero in its own series says nothing
            least = np.nan_to_num(np.partition(block, 1, axis=0)[1])
        known = ~np.isnan(block)
        counts = np.maximum(known.sum(axis=0), 1).astype(block.dtype)
        values = np.where(known, np.maximum(block, least), 0)
        centre, slope = values.sum(axis=0) / counts, np.zeros_like(least)
        values = (values - centre) * known
        if key.share and np.ptp(sizes) > 0.1:
            excess = (sizes - sizes.mean()) * known
            slope = (values * excess).sum(axis=0) / ((excess**2).sum(axis=0) + 1e-3)
            values -= excess * slope
        unit = 1 if key.share else unit_scale(np.abs(values).max(axis=0))
        scale = np.sqrt(((values * unit) ** 2).sum(axis=0) / counts) / unit
        noise = 1e-4 * (np.abs(centre) + 1) if key.share else 1e-12 * np.abs(centre).max()
        scale[scale <= noise] = np.inf
        return cls(least, centre, slope, scale, (sizes.min(), sizes.mean(), sizes.max()))

    def apply(self, block: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A missing feature counts as average."""
        low, mean, high = self.sizes
        values = np.maximum(block, self.least) - self.centre
        values -= (np.clip(sizes, low, high) - mean) * self.slope
        scores = np.clip(values / self.scale, -_CLIP, _CLIP)
        scores[np.isnan(scores)] = 0
        return scores.astype(np.float32, copy=False)
