"""Groups that a valley sets apart: those too small to win a vote, and proof of structure."""

from collections.abc import Iterator, Sequence

import numpy as np

from ushapelet.clustering.background.patterns import overlap
from ushapelet.clustering.consensus.views import View
from ushapelet.clustering.measures import Condition, Covariate, covariate
from ushapelet.clustering.valleys import Valley, find_valleys
from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves
from ushapelet.prepare.clock import is_cut

RARE_SHARE = 0.1
# An even density gives a valley this clear about once in 20,000 tries.
_EVIDENCE = 10
_WITNESSES = 3
# Counts and rounding leave valleys this narrow, relative to the spread of a series.
_SLIGHT = 0.05
# Past this many quartile ranges from the median, a group is unlikely enough to need less evidence.
_FAR_OUT = 2
_EVIDENCE_FAR_OUT = 3
# A rhythm is steady if its usual intervals lie within this many times their jitter.
_STEADY = 2.25


def _resolution(row: np.ndarray) -> float:
    """Steps between whole numbers are no valleys, nor are slight ones beside the spread."""
    distinct = np.unique(row[~np.isnan(row)])
    if len(distinct) < 2:
        return np.inf
    grain = np.diff(distinct).min() if len(distinct) > 2 else 0
    spread = np.subtract(*np.nanquantile(row, [0.75, 0.25])) or np.ptp(distinct)
    return float(max(grain, spread / 10))


def _jitter(data: Dataset, name: str) -> float:
    """How far a covariate varies merely because a cut's two marks are rounded to samples."""
    if name not in ("interval", "relative interval") or not is_cut(data):
        return 0.0
    usual = data.table["interval"].median() if name == "relative interval" else 1
    return 2 * (data.time.step if data.time else 1) / usual if usual > 0 else 0.0


def varying_covariates(data: Dataset) -> tuple[str, ...]:
    """Not the intervals of a steady rhythm, whose few values would look like clean groups."""

    def varies(name: str) -> bool:
        jitter = _jitter(data, name)
        if not jitter:
            return True
        low, high = data.table[name].quantile([RARE_SHARE, 1 - RARE_SHARE])
        return bool(high - low > _STEADY * jitter)

    return tuple(filter(varies, data.covariates))


def _valleys(rows: np.ndarray, jitter: float = 0.0) -> Iterator[tuple[np.ndarray, Valley]]:
    """Each row that has a clear valley."""
    for row in rows:
        (valley,) = find_valleys(row[np.newaxis], max(_resolution(row), jitter))
        if valley.evidence > _EVIDENCE:
            yield row, valley


def has_valley(data: Dataset, matters: Sequence[str]) -> bool:
    """In the series' means, spreads or covariates, which surrogates keep and so cannot test.

    A covariate's rare groups are left to `rare_conditions`.
    """
    channels = [Curves.of(data, c) for c in range(len(data.channels)) if "level" in matters]
    typical = [np.nanmax(curves.spreads(), initial=0) for curves in channels]
    for curves, spread in zip(channels, typical, strict=True):
        valleys = _valleys(np.array([curves.means(), curves.spreads()]))
        if any(valley.width > _SLIGHT * spread for _, valley in valleys):
            return True
    return any(
        RARE_SHARE < np.mean(row <= valley.threshold) < 1 - RARE_SHARE
        for name in (data.covariates if "covariates" in matters else ())
        for row, valley in _valleys(covariate(data, name)[np.newaxis], _jitter(data, name))
    )


def rare_groups(views: Sequence[View], labels: np.ndarray) -> list[np.ndarray]:
    """Masks of small groups that several views set apart, and that `labels` does not."""
    seen = []
    for index, view in enumerate(views):
        for row, valley in _valleys(view.components.T[:12]):
            side = row <= valley.threshold
            side = side if side.mean() < 0.5 else ~side
            if side.mean() <= RARE_SHARE and view.plan.aspect != "covariates":
                seen.append((valley.evidence, index, side))
    groups: list[np.ndarray] = []
    for _, _, side in sorted(seen, key=lambda found: -found[0]):
        witnesses = {index for _, index, other in seen if overlap(side, other) > 0.6}
        known = any(overlap(side, labels == label) > 0.6 for label in np.unique(labels[side]))
        if len(witnesses) >= _WITNESSES and not known and not any((side & g).any() for g in groups):
            groups.append(side)
    return groups


def rare_conditions(data: Dataset) -> Iterator[tuple[Condition, float]]:
    """Conditions on covariates that set a few series apart, each with the width of its valley."""
    taken = np.zeros(len(data), bool)
    for name in data.covariates:
        values = covariate(data, name)
        if np.isnan(values).all():
            continue
        low, middle, high = np.nanquantile(values, [0.25, 0.5, 0.75])
        resolution = max(_resolution(values), _jitter(data, name))
        for above in (False, True):
            tail = np.where((values >= high) if above else (values <= low), values, np.nan)
            (valley,) = find_valleys(tail[np.newaxis], resolution)
            condition = Condition(Covariate(name), valley.threshold, above)
            holds = condition.holds(values)
            far_out = abs(valley.threshold - middle) > _FAR_OUT * (high - low)
            clear = valley.evidence > (_EVIDENCE_FAR_OUT if far_out else _EVIDENCE)
            if clear and holds.mean() <= RARE_SHARE and (holds & taken).sum() < holds.sum() / 4:
                taken |= holds
                yield condition, valley.width
