"""The labels that came with the data."""

import numpy as np

from ushapelet.dataset import Dataset, class_codes


def known_labels(data: Dataset) -> np.ndarray | None:
    """The labels, unless no series has one."""
    labels = data.labels
    return labels if labels is not None and len(class_codes(labels)[1]) else None
