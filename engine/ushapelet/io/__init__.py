"""Read files of any supported format as a Dataset."""

from pathlib import Path
from typing import Any

import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions
from ushapelet.io.reading import ChoiceNeeded, Reading, ReadingWarning

__all__ = ["ChoiceNeeded", "ReadOptions", "Reading", "ReadingWarning", "load", "read"]


def read(source: Any, **options: Any) -> Reading:
    """Read a headerless numeric table with its series in rows."""
    given = ReadOptions.from_mapping(options)
    path = Path(source[0] if isinstance(source, list | tuple) else source)
    try:
        frame = pd.read_csv(path, sep=r"[,;\s]+", header=None, engine="python", dtype=float)
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name}: this is not a table of numbers.") from error
    matrix = frame.to_numpy()
    if matrix.shape[1] == 1:
        return Reading(Dataset.from_series(matrix.T, ids=[path.stem]), options=given)
    labelled = given.label_column != "none" and (matrix[:, 0] % 1 == 0).all()
    labels = matrix[:, 0].astype(int) if labelled else None
    return Reading(
        Dataset.from_series(matrix[:, int(labelled) :], labels=labels),
        ("in rows", "labels from column 1") if labelled else ("in rows",),
        preview=frame.iloc[:20, :20].astype(str),
        options=given,
        choices={"label_column": ["none", "column 1"]},
    )


def load(source: Any, **options: Any) -> Dataset:
    """The data of `read`."""
    return read(source, **options).data
