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
