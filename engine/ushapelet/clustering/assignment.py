"""Series assigned to classes, and assigning any number of them in fixed memory."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ushapelet.dataset import Dataset, chunks
from ushapelet.workers import Workers

UNMATCHED = -1


class Assignment(NamedTuple):
    """For each series: its class, how sure that is (0.5 is a toss-up), and a place on a map."""

    labels: np.ndarray
    confidence: np.ndarray
    places: np.ndarray

    @classmethod
    def uniform(cls, count: int, label: int = UNMATCHED) -> "Assignment":
        return cls(np.full(count, label), np.ones(count), np.zeros((count, 2)))

    @classmethod
    def join(cls, parts: "list[Assignment]") -> "Assignment":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, known: np.ndarray) -> "Assignment":
        """Series of which nothing is known are unmatched."""
        return self._replace(labels=np.where(known, self.labels, UNMATCHED))


class Assigner(Protocol):
    @property
    def classes(self) -> int: ...

    def assign(self, data: Dataset) -> Assignment: ...


def assign_in_chunks(assigner: Assigner, data: Dataset, workers: Workers) -> Iterator[Assignment]:
    return workers.stream(_assign_chunk, (assigner, data), chunks(data))


def _assign_chunk(shared: tuple[Assigner, Dataset], positions: np.ndarray) -> Assignment:
    assigner, data = shared
    return assigner.assign(data.take(positions))
