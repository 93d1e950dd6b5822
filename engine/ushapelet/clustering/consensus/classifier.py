"""The rule that assigns a series to a consensus cluster: linear in its features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ushapelet.clustering.assignment import Assignment
from ushapelet.clustering.consensus.features import SIZE, Bank, Key, extract, has_values
from ushapelet.clustering.consensus.scaling import Scaling
from ushapelet.clustering.consensus.views import View
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.metrics import contingency
from ushapelet.workers import serial_libraries

# Relative to a series' own squared norm.
_RIDGE = 0.3
_RELABELLINGS = 6
_USUAL = 0.99


@dataclass(frozen=True, eq=False)
class Classifier:
    """Standard scores times `weights` give a place on the map (two columns) and a response.

    A series belongs to the class whose row of `centres` is nearest to its response. One whose
    `oddness` is past `usual` is unlike the series that were clustered, and the less sure for it.
    """

    bank: Bank
    scalings: dict[Key, Scaling]
    weights: dict[Key, np.ndarray]
    centres: np.ndarray
    usual: float

    @property
    def classes(self) -> int:
        return len(self.centres)

    @serial_libraries
    def assign(self, data: Dataset) -> Assignment:
        features = extract(self.bank, data)
        scores = {
            key: self.scalings[key].apply(features[key], features[SIZE]) for key in self.weights
        }
        outputs = np.sum([block @ self.weights[key] for key, block in scores.items()], axis=0)
        return self.decide(outputs, oddness(scores.values())).only(has_values(features))

    def decide(self, outputs: np.ndarray, odd: np.ndarray) -> Assignment:
        distances = _distances(outputs[:, 2:], self.centres)
        nearest, second = np.sort(np.pad(distances, ((0, 0), (0, 1)), constant_values=1e9))[:, :2].T
        margin = second / (nearest + second + 1e-12) - 0.5
        trust = (self.usual / np.maximum(odd, self.usual)) ** 2
        return Assignment(distances.argmin(axis=1), 0.5 + trust * margin, outputs[:, :2])


def oddness(scores: Iterable[np.ndarray]) -> np.ndarray:
    """Each series' mean squared standard score."""
    return np.mean([(block * block).mean(axis=1) for block in scores], axis=0)


def _distances(responses: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squares = (responses**2).sum(axis=1, keepdims=True) + (centres**2).sum(axis=1)
    return np.maximum(squares - 2 * responses @ centres.T, 0)


class Ridge:
    """Ridge regression on the components of weighted views."""

    def __init__(self, views: Sequence[View], weights: np.ndarray) -> None:
        self._views = views
        self._scales = [
            np.sqrt(weight / weights.sum() / (view.components**2).sum(axis=1).mean())
            for view, weight in zip(views, weights, strict=True)
        ]
        parts = [view.components * scale for view, scale in zip(views, self._scales, strict=True)]
        self._inputs = inputs = np.hstack(parts).astype(np.float32)
        wide = inputs.shape[1] > len(inputs)
        powers, vectors = np.linalg.eigh(inputs @ inputs.T if wide else inputs.T @ inputs)
        kept = np.flatnonzero(powers > 1e-6 * powers[-1])[::-1]
        self._powers, vectors = powers[kept], vectors[:, kept]
        self._basis = vectors if wide else inputs @ vectors / np.sqrt(self._powers)

    def relabel(self, labels: np.ndarray) -> np.ndarray:
        """Move each series to the cluster that the other series would put it in.

        This shifts a boundary into the emptiest place nearby, in all the views at once.
        """
        shrink = self._powers / (self._powers + _RIDGE)
        leverage = (self._basis**2 @ shrink)[:, np.newaxis]
        sizes = np.bincount(labels)
        for _ in range(_RELABELLINGS):
            targets = _indicators(labels)
            fitted = self._basis @ (shrink[:, np.newaxis] * (self._basis.T @ targets))
            unseen = (fitted - leverage * targets) / (1 - leverage)
            moved = _distances(unseen, _centres(unseen, labels)).argmin(axis=1)
            if (moved == labels).all() or (
                np.bincount(moved, minlength=len(sizes)) < sizes / 2
            ).any():
                break
            labels = moved
        return labels

    @cached_property
    def _copies(self) -> np.ndarray:
        return np.unique(self._inputs.round(3) + 0, axis=0, return_inverse=True)[1].ravel()

    def unite_copies(self, labels: np.ndarray) -> np.ndarray:
        """Give series with the same features one label, since no rule could part them."""
        copies = self._copies
        table = contingency(copies, labels, (copies.max() + 1, labels.max() + 1))
        return np.unique(table.argmax(axis=1)[copies], return_inverse=True)[1]

    def top_up(self, labels: np.ndarray, k: int) -> np.ndarray:
        """Where there are fewer than `k` clusters, the most remote series start their own."""
        while labels.max() + 1 < k:
            remoteness = ((self._inputs - _centres(self._inputs, labels)[labels]) ** 2).sum(axis=1)
            if remoteness.max() < 1e-6:
                raise InputError(too_few_differ(labels.max() + 1, k))
            apart = ((self._inputs - self._inputs[remoteness.argmax()]) ** 2).sum(axis=1)
            labels = np.where(apart < 1e-7, labels.max() + 1, labels)
        return labels

    def fit(
        self, labels: np.ndarray, bank: Bank, scalings: dict[Key, Scaling], odd: np.ndarray
    ) -> tuple[Classifier, Assignment]:
        """The classifier, and what it makes of the series that it was fitted to."""
        spectral = self._basis.T @ _indicators(labels) / (self._powers + _RIDGE)[:, np.newaxis]
        mapping = np.eye(len(self._powers), 2) / np.sqrt(self._powers)[:, np.newaxis]
        dual = (self._basis @ np.hstack([mapping, spectral])).astype(np.float32)
        coefficients = self._inputs.T @ dual
        outputs = self._inputs @ coefficients

        weights: dict[Key, np.ndarray] = {}
        widths = np.cumsum([view.axes.shape[1] for view in self._views])[:-1]
        for view, scale, part in zip(
            self._views, self._scales, np.split(coefficients, widths), strict=True
        ):
            columns = np.cumsum([len(scalings[key].centre) for key in view.plan.keys])[:-1]
            for key, block in zip(
                view.plan.keys, np.split(view.axes @ part * scale, columns), strict=True
            ):
                weights[key] = weights.get(key, 0) + block.astype(np.float32)
        used = {key: scalings[key] for key in weights}
        centres, usual = _centres(outputs[:, 2:], labels), float(np.quantile(odd, _USUAL)) + 1e-6
        if Key("covariates") not in weights:  # so that other series need not have them
            bank = replace(bank, covariates=())
        classifier = Classifier(bank, used, weights, centres, usual)
        return classifier, classifier.decide(outputs, odd)


def too_few_differ(distinct: int, k: int) -> str:
    return (
        f"Only {distinct} of the series differ from each other, so they cannot form {k} clusters. "
        "Ask for fewer."
    )


def _indicators(labels: np.ndarray) -> np.ndarray:
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    return members - members.mean(axis=0)


def _centres(responses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = np.eye(labels.max() + 1)[labels]
    return members.T @ responses / members.sum(axis=0)[:, np.newaxis]
