"""What learning reports. Everything here is immutable, plain data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ushapelet.display import Displayed
from ushapelet.kernels.spectra import Spectrum, spectrum
from ushapelet.timebase import TimeBase

METHODS = ("spherical", "sparse", "nmf")
Stage = Literal["learning", "reseeding", "settling", "counting", "done"]
# The last rounds, which follow the dropping of weak kernels.
SETTLING_ROUNDS = 3
# As shares of the variance.
_LITTLE, _DRIFTING = 0.1, 0.08


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Kernels, with all that it takes to encode new data as the learning did.

    kernels     each (length,) or (length, channel), of norm 1, in the proportions of the data
    scales      each channel's root mean square; the channels are weighed as if it were 1
    threshold   the least amplitude of an event, on that scale
    background  each channel's constant level above the resting level, on that scale
    split       whether the parts above and below the resting level are encoded apart (NMF)
    """

    method: str
    kernels: tuple[np.ndarray, ...] = field(repr=False)
    scales: np.ndarray
    threshold: float
    background: np.ndarray
    split: bool
    time: TimeBase | None

    def __len__(self) -> int:
        return len(self.kernels)

    @property
    def lengths(self) -> np.ndarray:
        return np.array([len(kernel) for kernel in self.kernels])

    @cached_property
    def spectra(self) -> tuple[Spectrum, ...]:
        return tuple(spectrum(kernel, self.time) for kernel in self.kernels)


@dataclass(frozen=True, eq=False)
class KernelSnapshot(Displayed):
    """The state of learning. Any snapshot is usable, and the last one is the result.

    objective  the cost after each round, as a share of the cost with no kernels
    uses       each kernel's number of events: in all the data once done, and in a sample before
    shares     each kernel's share of the variance, likewise
    converged  whether the objective has levelled off, rather than the rounds run out
    drift      the share of the variance that lies in a baseline much slower than the kernels
    """

    dictionary: Dictionary
    objective: tuple[float, ...]
    uses: np.ndarray
    shares: np.ndarray
    stage: Stage
    progress: float
    converged: bool
    drift: float = 0.0

    @property
    def done(self) -> bool:
        return self.stage == "done"

    @property
    def kernels(self) -> tuple[np.ndarray, ...]:
        return self.dictionary.kernels

    @property
    def explained(self) -> float:
        """The share of the variance that the reconstruction accounts for."""
        return float(self.shares.sum())

    @property
    def cautions(self) -> list[str]:
        """What a reader of the result should know, the weightiest first."""
        found = {
            "Hardly anything recurs: this may be noise.": self.explained < _LITTLE,
            "The baseline drifts: detrend for cleaner kernels.": self.drift > _DRIFTING,
            "The kernels were still changing.": not self.converged,
        }
        return [sentence for sentence, holds in found.items() if holds]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each kernel."""
        spectra = self.dictionary.spectra
        columns = {
            "length": self.dictionary.lengths,
            "centre_frequency": [one.centre for one in spectra],
            "bandwidth": [one.bandwidth for one in spectra],
            "uses": self.uses,
            "variance_share": self.shares,
        }
        return pd.DataFrame(columns).rename_axis("kernel")
