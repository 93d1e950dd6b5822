"""Other series sorted into the clusters of a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.clustering.results import ClusterSnapshot, summary
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import ChoiceNeeded, Reading
from ushapelet_app.work.sources import Source

_USUAL = (0.005, 0.995)
# Reads the new files, given the corrections of the first.
Read = Callable[[dict[str, Any]], Reading]


@dataclass(frozen=True, eq=False)
class Assigned:
    """`notes` are those on the files, and any reasons not to trust the labels."""

    data: Dataset
    result: ClusterSnapshot
    notes: tuple[str, ...]

    @property
    def labels(self) -> np.ndarray:
        return self.result.labels

    @property
    def table(self) -> pd.DataFrame:
        """A row for each series: its id, its cluster's number and name, and the confidence."""
        from ushapelet_app.export.tables import labels_table

        return labels_table(self.data, self.result)


def assign_files(
    source: Source, first: ClusterSnapshot | None, read: Read, n_jobs: int | None = None
) -> Assigned:
    """`first` holds the clusters that were found in `source`."""
    if first is None or first.model is None or not first.n_clusters:
        raise InputError(
            "The project holds no clusters. Find some on the Clusters page, and save it again."
        )
    reading = _read_like(source, read)
    data, result = sort_into(first, source.data, reading.data, n_jobs)
    return Assigned(data, result, (*reading.notes, *doubts_about(first, data, result)))


def sort_into(
    first: ClusterSnapshot, fitted: Dataset, raw: Dataset, n_jobs: int | None = None
) -> tuple[Dataset, ClusterSnapshot]:
    """`raw` prepared as `fitted` was, and sorted into the clusters that `first` found there."""
    model = first.model
    assert model
    data = model.checked(model.prepare(raw))
    _require_units(fitted, first, data)
    labels, confidence, places = model.assign(data, n_jobs)
    note = summary(labels, len(model.names))
    return data, ClusterSnapshot(
        labels, note, 1.0, confidence=confidence, places=places, model=model
    )


def _require_units(fitted: Dataset, first: ClusterSnapshot, data: Dataset) -> None:
    """Where level counted for `first`, found in `fitted`, another unit would mislabel `data`."""
    for known, given in zip(fitted.units, data.units, strict=True):
        if known and given and known.casefold() != given.casefold() and first.aspects.get("level"):
            raise InputError(
                f"The clusters were found in {known}, and these series are in {given}. Convert "
                "them, or find the clusters by shape alone."
            )


def doubts_about(first: ClusterSnapshot, data: Dataset, second: ClusterSnapshot) -> list[str]:
    """Reasons not to trust `second`, which sorts `data` into the clusters of `first`."""
    assert first.model and first.places is not None and second.places is not None
    found = []
    if first.model.channels != data.channels:
        found.append(
            f"Its channels are {', '.join(data.channels)}, but the clusters were found in "
            f"{', '.join(first.model.channels)}."
        )
    low, high = np.quantile(first.places, _USUAL, axis=0)
    outside = ((second.places < low) | (second.places > high)).any(axis=1).mean()
    if outside > 0.5:
        found.append(
            f"{outside:.0%} of its series lie outside the first file’s map. They may be "
            "of kinds that these clusters do not know, whatever their confidence."
        )
    return found


def _read_like(source: Source, read: Read) -> Reading:
    """With the corrections of `source`. What the files leave open is settled as it was there."""
    given = dict(source.request.corrections if source.request else {})
    settled = source.reading.options.to_dict() if source.reading else {}
    while True:
        try:
            return read(given)
        except ChoiceNeeded as choice:
            if choice.option in given or settled.get(choice.option) not in choice.values:
                raise
            given[choice.option] = settled[choice.option]
