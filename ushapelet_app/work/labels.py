"""The labels that came with the data."""

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset


def known_labels(data: Dataset) -> np.ndarray | None:
    """The labels, unless no series has one."""
    labels = data.labels
    return labels if labels is not None and pd.notna(labels).any() else None
