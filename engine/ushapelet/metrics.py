"""Agreement between two groupings of the same series."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ushapelet.errors import InputError


def agreement(labels: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """The Rand index and its chance-adjusted form. The unmatched series count as one group.

    Series without a label are left out.
    """
    from sklearn import metrics  # a second to import, which a search should not pay

    known, found = pd.factorize(np.asarray(labels))[0], np.asarray(clusters)
    if len(known) != len(found):
        raise InputError(f"There are {len(known)} labels for {len(found)} series. Give one each.")
    known, found = known[known >= 0], found[known >= 0]
    return {
        "rand_index": float(metrics.rand_score(known, found)),
        "ari": float(metrics.adjusted_rand_score(known, found)),
    }


def side_rand_index(classes: np.ndarray, near: np.ndarray) -> float:
    """The Rand index of two sides, against the near side's commonest class and all others.

    `classes` are codes from 0, and -1 for a series without a label, which is left out.
    """
    classes, near = classes[classes >= 0], near[classes >= 0]
    if not near.any() or len(classes) < 2:
        return np.nan
    wrong = np.count_nonzero((classes == np.bincount(classes[near]).argmax()) != near)
    # Between two groupings in two, a pair disagrees when just one of its series changed side.
    return 1 - 2 * wrong * (len(classes) - wrong) / (len(classes) * (len(classes) - 1))


def contingency(first: np.ndarray, second: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many series have each pair of codes."""
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)


def adjusted_rand(table: np.ndarray) -> float:
    """From a contingency table, without the cost of scikit-learn's checks: a consensus needs many."""
    both, first, second, everything = (
        float(np.sum(counts * (counts - 1.0)))
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = first * second / max(everything, 1)
    room = (first + second) / 2 - chance
    return (both - chance) / room if room else 1.0
