"""The rule that assigns a series to the pattern that it holds, or to none."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ushapelet.clustering.assignment import UNMATCHED, Assignment
from ushapelet.clustering.background.patterns import CHANCE_LIMIT, Pattern, Template
from ushapelet.clustering.curves import Curves
from ushapelet.dataset import Dataset
from ushapelet.distance.probe import probe_distances


@dataclass(frozen=True, eq=False)
class Templates:
    """A series goes to the template under which it stands highest, among those whose limit it passes.

    `axes` turn standings into a place on the map.
    """

    templates: tuple[Template, ...]
    limits: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, patterns: list[Pattern], labels: np.ndarray) -> "Templates":
        # A clear pattern can afford a limit well above chance, which keeps the background out.
        typical = [np.median(p.standing[labels == index]) for index, p in enumerate(patterns)]
        limits = np.maximum(CHANCE_LIMIT, 0.45 * np.array(typical))
        angles = 2 * np.pi * np.arange(len(patterns)) / max(len(patterns), 3)
        axes = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return cls(tuple(pattern.template for pattern in patterns), limits, axes)

    @property
    def classes(self) -> int:
        return len(self.templates)

    def assign(self, data: Dataset) -> Assignment:
        channels = {t.scale.channel for t in self.templates}
        curves = {channel: Curves.of(data, channel).standardised() for channel in channels}
        standing = np.zeros((len(data), len(self.templates)))
        for index, template in enumerate(self.templates):
            channel, length, differenced = template.scale
            windows = curves[channel].prepared(1, differenced).windows(length)
            (distances,) = probe_distances(windows, template.values[np.newaxis])
            standing[windows.series, index] = template.standing(distances)
        passed = np.where(standing > self.limits, standing, 0)
        labels = np.where(passed.any(axis=1), passed.argmax(axis=1), UNMATCHED)
        rival = np.sort(np.pad(passed, ((0, 0), (1, 0))), axis=1)[:, -2]
        lead = passed.max(axis=1) - np.maximum(rival, self.limits[labels])
        margin = np.where(labels == UNMATCHED, (self.limits - standing).min(axis=1), lead)
        places = standing @ self.axes
        if len(self.templates) == 1:
            places[:, 1] = np.nan_to_num(Curves.of(data, channel).spreads())
        return Assignment(labels, expit(2 * margin), places)
