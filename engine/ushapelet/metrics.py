"""Agreement between two groupings of the same series."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ushapelet.dataset import class_codes
from ushapelet.errors import InputError


def agreement(labels: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """How well clusters match labels. The unmatched series count as one group.

    rand_index           the share of pairs of series on which the two agree
    ari                  the same, adjusted so that chance gives 0
    nmi                  mutual information over the mean of the two entropies
    conditional_entropy  in bits: what is still unknown of the label, given the cluster
    f_measure            each label's best F-measure with any cluster, weighted by its size
    """
    table = confusion(labels, clusters).to_numpy()
    total, of_labels, of_clusters = table.sum(), table.sum(axis=1), table.sum(axis=0)
    both, first, second, pairs = _pairs(table)
    joint, known, found = (_entropy(counts) for counts in (table, of_labels, of_clusters))
    best_f = (2 * table / np.add.outer(of_labels, of_clusters)).max(axis=1)
    return {
        "rand_index": 1 - (first + second - 2 * both) / pairs if pairs else 1.0,
        "ari": adjusted_rand(table),
        "nmi": max(0.0, 2 - 2 * joint / (known + found)) if known + found else 1.0,
        "conditional_entropy": max(0.0, joint - found),
        "f_measure": float(best_f @ of_labels / total),
    }


def confusion(labels: ArrayLike, clusters: ArrayLike) -> pd.DataFrame:
    """How many series have each label (rows) and cluster. Those without a label are left out."""
    if labels is None:
        raise InputError("The series have no labels, so there is nothing to compare with.")
    known, rows = class_codes(labels)
    if len(known) != np.size(clusters):
        raise InputError(
            f"There are {len(known)} labels for {np.size(clusters)} series. Give one each."
        )
    if not len(rows):
        raise InputError("No series has a label, so there is nothing to compare with.")
    found, columns = pd.factorize(np.asarray(clusters)[known >= 0], sort=True)
    table = contingency(known[known >= 0], found, (len(rows), len(columns)))
    return pd.DataFrame(table, pd.Index(rows, name="label"), pd.Index(columns, name="cluster"))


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
    """From a contingency table: a consensus needs thousands, each in microseconds."""
    both, first, second, pairs = _pairs(table)
    chance = first * second / max(pairs, 1)
    room = (first + second) / 2 - chance
    return (both - chance) / room if room else 1.0


def _pairs(table: np.ndarray) -> list[float]:
    """Ordered pairs of series that are together in both groupings, in each, and in all."""
    sizes = (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    return [float(np.sum(counts * (counts - 1.0))) for counts in sizes]


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))
