"""What a search reports. Everything here is immutable, plain data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ushapelet.display import Displayed

Stage = Literal["preparing", "sush", "racing", "exact", "done"]
Kind = Literal["good", "stop-word", "outlier"]

# In deviations of the orderline. White noise and random walks reach from 0.75 to 1.35.
_NOISE_GAP = 1.4


class Candidate(NamedTuple):
    """Where a subsequence lies. Candidates sort in the order that breaks ties."""

    series: int
    start: int
    length: int
    channel: int = 0


class Cut(NamedTuple):
    """A division of an orderline. The near side is every distance up to `threshold`."""

    gap: float
    threshold: float
    near_mean: float
    near_std: float
    far_mean: float
    far_std: float


@dataclass(frozen=True, eq=False)
class Shapelet(Displayed):
    """A subsequence, scored against every series in float64.

    orderline  the distance to each series, in input order; NaN where it has no whole window
    positions  where the closest window of each series starts; -1 where there is none
    cut        the best balanced cut; None where no cut is balanced
    strength   the gap made comparable between lengths
    """

    series: int
    start: int
    length: int
    channel: int
    values: np.ndarray = field(repr=False)
    orderline: np.ndarray = field(repr=False)
    positions: np.ndarray = field(repr=False)
    cut: Cut | None
    strength: float

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.series, self.start, self.length, self.channel)

    @cached_property
    def shape(self) -> np.ndarray:
        """`values` with mean 0 and standard deviation 1."""
        from ushapelet.distance.windows import z_normalise  # here, as it brings in numba

        return z_normalise(self.values)

    @property
    def gap(self) -> float:
        return self.cut.gap if self.cut else 0.0

    @property
    def members(self) -> np.ndarray:
        """The positions of the series on the near side of the cut."""
        return np.flatnonzero(self.orderline <= (self.cut.threshold if self.cut else -1.0))

    @property
    def skipped(self) -> np.ndarray:
        """The positions of the series that have no whole window of this length."""
        return np.flatnonzero(np.isnan(self.orderline))


@dataclass(frozen=True, eq=False)
class SearchSnapshot(Displayed):
    """The state of a search. Any snapshot is a usable result, and the last one is the result.

    best        None until a candidate has a balanced cut with a positive gap
    runners_up  other shapes, best first
    by_length   the best of each length searched so far, shortest first
    stage       what comes next; "preparing" includes compiling on a first start
    progress    the share of the planned work that is done
    scored      candidates scored so far, on all series or on a sample of them
    candidates  candidates in all, over every length and channel
    proven      whether every candidate of `lengths` was scored on all series, so that none has a
                larger gap at its length within `balance`
    """

    best: Shapelet | None
    runners_up: tuple[Shapelet, ...]
    by_length: tuple[Shapelet, ...]
    stage: Stage
    progress: float
    scored: int
    candidates: int
    lengths: tuple[int, ...]
    balance: float
    proven: bool

    @property
    def done(self) -> bool:
        return self.stage == "done"

    @property
    def verdict(self) -> str:
        """What the search can vouch for, as a sentence."""
        *others, last = map(str, self.lengths)
        lengths = f"lengths {', '.join(others)} and {last}" if others else f"length {last}"
        scope = f"at {lengths}, with sides less than {self.balance:g} to 1 in size"
        if self.proven:
            claim = "Proven best" if self.best else "No u-shapelet divides these series"
            return f"{claim} {scope}. {self.caution}".rstrip()
        share = f"{self.scored:,} of {self.candidates:,} candidates tried"
        if self.scored == self.candidates:
            share = "every candidate tried on a sample of the series, and the leaders on all,"
        claim = "Not proven best" if self.best else "No u-shapelet found"
        return f"{claim}: {share} {scope}. {self.caution}".rstrip()

    @property
    def caution(self) -> str:
        """The last sentence of `verdict`, where the best gap is no more than noise gives."""
        slight = self.best and self.best.gap < _NOISE_GAP * np.nanstd(self.best.orderline)
        return "Noise can give such a gap; clustering tests for that." if slight else ""


@dataclass(frozen=True, eq=False)
class Survey:
    """A sample of the candidates of one length and channel; each array has an entry for each.

    collision_mean, collision_spread
                the mean and standard deviation, over SUSh's masks, of the number of series that
                hold the candidate's masked SAX word
    kind        "good", "stop-word" or "outlier", by SUSh's filter
    mean_bounds the collision means between which a candidate is "good"
    words       SAX words, such as "aabbccddddccbbaa"
    gap         NaN until scored
    same_split  whether its near side is that of the surveyed u-shapelet
    good_enough same split, and a larger gap than any surveyed candidate with another split
                (definition 7)
    rand_index  of its two sides against the labels, taking the class that is commonest on the
                near side against all others (figure 5); NaN without labels or until scored
    random      whether it was drawn at random. The others are the u-shapelet and its matches,
                which a histogram of gaps should leave out.
    """

    length: int
    channel: int
    series: np.ndarray
    start: np.ndarray
    collision_mean: np.ndarray
    collision_spread: np.ndarray
    kind: np.ndarray
    mean_bounds: tuple[float, float]
    words: np.ndarray
    gap: np.ndarray
    same_split: np.ndarray
    good_enough: np.ndarray
    rand_index: np.ndarray
    random: np.ndarray
    progress: float
