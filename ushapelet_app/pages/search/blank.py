"""Figures are built behind their hints on an idle page, so a result has only to fill them."""

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet


def blank_shapelet(data: Dataset) -> Shapelet:
    """A u-shapelet that matches no series."""
    nowhere = np.full(len(data), np.nan), np.full(len(data), -1)
    return Shapelet(0, 0, 2, 0, np.arange(2.0), *nowhere, cut=None, strength=0.0)
