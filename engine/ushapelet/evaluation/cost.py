"""The time of a study, which goes mostly into learning dictionaries on a bounded sample."""

import numpy as np

from ushapelet.dataset import Dataset, class_codes
from ushapelet.estimating import estimate
from ushapelet.kernels.plan import most_chosen
from ushapelet.kernels.sampling import at_most

_SAMPLES = 1 << 19
_ROUNDS = 3
# The work in short runs of learning: for the study as a whole, and for each speaker or kind.
# Prediction and structure take a few seconds on any data.
_WORK = {
    "advice": (7, 0),
    "reconstruction": (4, 0),
    "noise": (7, 0),
    "prediction": (0, 0),
    "classification": (16, 0),
    "auditory": (1, 4),
    "hearing": (2, 1),
    "subjects": (2, 1),
    "structure": (0, 0),
}


def study_seconds(
    study: str, data: Dataset, n_kernels: int | None, length: str | None, n_jobs: int | None
) -> float:
    """Rougher than `estimate`, since a study chooses some of its own settings."""
    whole, each = _WORK[study]
    labels = 0 if data.labels is None else len(class_codes(data.labels)[1])
    groups = labels or (len(data) if study == "subjects" else 1)
    samples = min(_SAMPLES, int(data.lengths.sum()) // (max(groups, 1) if each else 1))
    sample = at_most(data, samples, max(samples // 8, 1), np.random.default_rng(0))
    count = n_kernels or most_chosen(data)
    one = estimate("learn", sample, "sparse", count, length, max_rounds=_ROUNDS, n_jobs=n_jobs)
    return (whole + each * groups) * one.seconds
