"""Views: groups of features, each reduced to a few dimensions in which series have neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ushapelet import magnitudes
from ushapelet.clustering.axes import principal_axes, unit_rows
from ushapelet.clustering.consensus.features import Features, Key
from ushapelet.clustering.consensus.scaling import Scaling
from ushapelet.workers import serial_libraries

_COMPONENTS = 32
_SCALES = ((0, 0.11), (0.09, 0.4))
# Long u-shapelets mostly tell how a series is warped, so they get half as many views.
_LONG = 0.3
_EVERY_MEASURE = ("distance", "presence", "amplitude", "level")
_MATCH_VIEWS = (
    (("distance",), "equal"),
    (("presence",), "equal"),
    (_EVERY_MEASURE, "equal"),
    (_EVERY_MEASURE, "gapped"),
)
_MOST_CHANNEL_VIEWS = 12
_MOST_CHANCE_POINTS = 500
_SAME_LEVEL = 0.01


class Plan(NamedTuple):
    """A view's features, and how they are weighted.

    "equal"   every feature counts alike
    "gapped"  a feature counts the more, the more its values fall into two groups
    "own"     features in one unit keep their own sizes
    "metric"  the same, and series are compared by plain distance
    """

    aspect: str
    keys: tuple[Key, ...]
    weighting: str = "equal"


@dataclass(frozen=True, eq=False)
class View:
    """axes turn the standard scores of `plan.keys` into components; `points` are what is compared.

    neighbours  each series' nearest others, nearest first
    chance      a view of as many points from one normal cloud with the same spread
    """

    plan: Plan
    axes: np.ndarray
    components: np.ndarray
    points: np.ndarray
    neighbours: np.ndarray
    chance: "View | None" = None


def plan_views(features: Features, matters: Sequence[str]) -> list[Plan]:
    def having(*measures: str) -> tuple[Key, ...]:
        return tuple(key for key in features if key.measure in measures)

    plans = []
    for measures, weighting in _MATCH_VIEWS:
        found = having(*measures)
        groups = [found, tuple(key for key in found if key.share > _LONG)]
        for differenced, (low, high) in product((False, True), _SCALES):
            groups += [
                tuple(k for k in found if k.differenced == differenced and low < k.share <= high)
            ]
        plans += [Plan("shape", group, weighting) for group in groups]
    channels = sorted({key.channel for key in found})
    if 1 < len(channels) <= _MOST_CHANNEL_VIEWS:
        plans += [
            Plan("shape", tuple(k for k in found if k.channel == c), "gapped") for c in channels
        ]
    plans += [Plan("shape", having("spectrum"), "own")]
    levels = "level" in matters and any(_levels_differ(features[key]) for key in having("moments"))
    if levels or list(matters) == ["level"]:
        plans += [Plan("level", having("quantiles"), "metric")]
    if levels and "timing" in matters:
        plans += [Plan("level", having("course"), "metric"), Plan("timing", having("course"))]
    else:
        plans += [Plan("timing", having("outline"), "metric"), Plan("timing", having("outline"))]
    plans += [Plan("covariates", having("covariates"), "metric")]
    return [plan for plan in dict.fromkeys(plans) if plan.keys and plan.aspect in matters]


def _levels_differ(moments: np.ndarray) -> bool:
    """False for series that were standardised already: their level holds no information."""
    moments = moments[moments[:, 1] > 0]
    return not len(moments) or bool(
        magnitudes.spread(moments, 0).max() > _SAME_LEVEL * moments[:, 1].mean()
    )


@serial_libraries
def build_view(shared: tuple[Features, dict[Key, Scaling]], plan: Plan) -> View | None:
    """A unit of work. None where the features do not vary."""
    scores, scalings = shared
    matrix = np.hstack([scores[key] for key in plan.keys])
    if not matrix.any():
        return None
    weights = np.concatenate([_weights(plan, key, scores[key], scalings[key]) for key in plan.keys])
    matrix *= weights
    axes = principal_axes(matrix, _COMPONENTS)
    components = matrix @ axes
    spread = np.sqrt((components**2).mean(axis=0))
    kept = spread > 1e-4 * spread.max()
    components, axes = components[:, kept] / spread.max(), axes[:, kept] / spread.max()
    spread = spread[kept] / spread.max()

    def view(components: np.ndarray, chance: View | None) -> View:
        # Halfway to whitened, so that one nuisance does not drown the rest.
        points = (
            components if plan.weighting == "metric" else unit_rows(components / np.sqrt(spread))
        )
        return View(
            plan, axes * weights[:, np.newaxis], components, points, _nearest(points), chance
        )

    shape = (min(len(components), _MOST_CHANCE_POINTS), len(spread))
    cloud = np.random.default_rng(0).standard_normal(shape, np.float32) * spread
    return view(components, view(cloud, None))


def _weights(plan: Plan, key: Key, scores: np.ndarray, scaling: Scaling) -> np.ndarray:
    scale = np.where(np.isfinite(scaling.scale), scaling.scale, 0)
    if plan.weighting == "gapped":  # Sarle's coefficient: 1/3 for a bell, 1 for two points
        squares = scores * scores
        skew, kurtosis = (squares * scores).mean(axis=0), (squares * squares).mean(axis=0)
        return np.minimum((skew**2 + 1) / (kurtosis + 1e-6), 1) ** 2
    if plan.weighting == "equal" or key.measure == "covariates" or not scale.any():
        return np.ones(len(scale), np.float32)
    return (scale / scale.max()).astype(np.float32)


def _nearest(points: np.ndarray) -> np.ndarray:
    count = min(len(points) - 1, max(5, int(2.6 * np.sqrt(len(points)))))
    distances = points @ (-2 * points.T)
    distances += (points**2).sum(axis=1)
    np.fill_diagonal(distances, np.inf)
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    order = np.argsort(np.take_along_axis(distances, near, axis=1), axis=1, kind="stable")
    return np.take_along_axis(near, order, axis=1).astype(np.int32)
