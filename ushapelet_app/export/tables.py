"""Results as tables for a spreadsheet."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset

LABELS_HEADER = "id,cluster,name,confidence"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")


def labels_csv(
    data: Dataset, labels: np.ndarray, confidence: np.ndarray, names: Sequence[str]
) -> str:
    """A row for each series: its cluster (-1 if unmatched), and what the data says of it."""
    columns = [data.ids, labels, np.array([*names, "Unmatched"])[labels], np.round(confidence, 3)]
    table = pd.DataFrame(dict(zip(LABELS_HEADER.split(","), columns, strict=True)))
    described = data.table[[name for name in ("label", "source", "start") if name in data.table]]
    return to_csv(table.join(described))


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    texts = table.select_dtypes(exclude=["number", "datetime", "datetimetz"])
    return table.assign(**texts.map(_as_text)).to_csv(index=False, lineterminator="\n")


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
