"""The rule that assigns a series to the pattern that it holds, or to none."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ushapelet.clustering.assignment import UNMATCHED, Assignment
from ushapelet.clustering.background.patterns import CHANCE_LIMIT, Pattern, Template
from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves

_AS_WELL, _FULLY_AS_WELL = 0.7, 0.9


@dataclass(frozen=True, eq=False)
class Templates:
    """A series goes to the template under which it stands highest, if past its limit.

    `kinds` gives each template's class: a few series may need a variant, such as one that fits
    where the pattern lies at their very end. `axes` turn standings into a place on the map.
    """

    templates: tuple[Template, ...]
    limits: np.ndarray
    kinds: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, patterns: list[Pattern], labels: np.ndarray) -> "Templates":
        # A clear pattern can afford a limit well above chance, which keeps the background out.
        typical = [np.median(p.standing[labels == index]) for index, p in enumerate(patterns)]
        limits = np.maximum(CHANCE_LIMIT, 0.45 * np.array(typical))
        kinds = _kinds(patterns, labels)
        angles = 2 * np.pi * kinds / max(kinds.max() + 1, 3)
        axes = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return cls(tuple(pattern.template for pattern in patterns), limits, kinds, axes)

    @property
    def classes(self) -> int:
        return int(self.kinds.max()) + 1

    def assign(self, data: Dataset) -> Assignment:
        channels = {t.scale.channel for t in self.templates}
        curves = {channel: Curves.of(data, channel).standardised() for channel in channels}
        standing = np.zeros((len(data), len(self.templates)))
        for index, template in enumerate(self.templates):
            channel = template.scale.channel
            standing[:, index] = template.standing(template.match(curves[channel])[0])
        passed = np.where(standing > self.limits, standing, 0)
        best = passed.argmax(axis=1)
        labels = np.where(passed.any(axis=1), self.kinds[best], UNMATCHED)
        rival = np.where(self.kinds == labels[:, np.newaxis], 0, passed).max(axis=1)
        lead = passed.max(axis=1) - np.maximum(rival, self.limits[best])
        margin = np.where(labels == UNMATCHED, (self.limits - standing).min(axis=1), lead)
        places = standing @ self.axes
        if self.classes == 1:
            places[:, 1] = np.nan_to_num(Curves.of(data, channel).spreads())
        return Assignment(labels, expit(2 * margin), places)


def _kinds(patterns: list[Pattern], labels: np.ndarray) -> np.ndarray:
    """A pattern is a variant of a commoner one whose series match it as well as its own do.

    Unless it is far rarer and they match it fully as well, that must hold both ways: one pattern
    may be part of another.
    """
    groups = [labels == index for index in range(len(patterns))]
    sizes, kinds = np.sum(groups, axis=1), np.arange(len(patterns))
    typical = np.array([[np.median(p.standing[group]) for group in groups] for p in patterns])
    shares = typical / typical.diagonal()[:, np.newaxis]
    order = np.argsort(-sizes, kind="stable")
    for place, index in enumerate(order):
        for other in order[:place]:
            mutual = min(shares[index, other], shares[other, index]) > _AS_WELL
            if mutual or (
                sizes[other] > 2 * sizes[index] and shares[index, other] > _FULLY_AS_WELL
            ):
                kinds[index] = kinds[other]
                break
    return np.unique(kinds, return_inverse=True)[1]
