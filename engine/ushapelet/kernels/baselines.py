"""Shift-variant learning on sliding windows, from scikit-learn, for comparison.

Every phase of a waveform is a different point to these methods, so their kernels tend to sine
waves or mixtures (Keogh and Lin, 2005).
"""

import warnings
from typing import Any

import numpy as np

from ushapelet.checks import one_of, seed_from, short_seed, whole_number
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.kernels.plan import MOST_KERNELS, Batches, kernel_lengths
from ushapelet.kernels.tape import Pieces, read
from ushapelet.workers import serial_libraries

BASELINES = ("kmeans", "spherical", "sparse", "nmf", "pca")
_MOST_VALUES = 1 << 21
_SPHERICAL_STEPS = 30
# scikit-learn codes one window at a time, in Python.
_SPARSE_WINDOWS = 1000


def sliding_window_kernels(
    data: Any, method: str, n_kernels: int, length: int | str, *, random_state: Any = 0
) -> np.ndarray:
    """(n_kernels, length[, channel]) kernels of norm 1, by one of `BASELINES`.

    Windows lie one sample apart. Where they would hold over two million values, a random share
    of them is used; sparse coding uses a thousand.
    """
    data, method = as_dataset(data), one_of("baseline", method, BASELINES)
    count, seed = (
        whole_number("number of kernels", n_kernels, 1, MOST_KERNELS),
        seed_from(random_state),
    )
    size = kernel_lengths(length, data)[-1]
    reel = Batches.of(data, "sparse", size, count).reel
    windows = _windows(data, size, np.random.default_rng(seed)) / reel.scales
    windows = windows - windows.mean(axis=(0, 1))
    rows = windows.reshape(len(windows), -1)
    if count > (min(rows.shape) if method in ("pca", "nmf") else len(rows)):
        raise InputError(
            f"{len(rows):,} whole windows of {size:,} samples cannot give {count} kernels by this "
            "method. Ask for fewer kernels."
        )
    with serial_libraries, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")  # a baseline need not converge
        kernels = _fit(rows, method, count, short_seed(seed)).reshape(count, size, -1)
    kernels = kernels * (reel.scales / reel.scales.max())
    kernels /= np.maximum(np.linalg.norm(kernels, axis=(1, 2), keepdims=True), 1e-300)
    return kernels[:, :, 0] if len(data.channels) == 1 else kernels


def _windows(data: Dataset, length: int, rng: np.random.Generator) -> np.ndarray:
    counts = np.maximum(data.lengths - length + 1, 0)
    wanted = min(counts.sum(), max(_MOST_VALUES // (length * len(data.channels)), MOST_KERNELS))
    drawn, ends = np.sort(rng.choice(counts.sum(), wanted, replace=False)), counts.cumsum()
    series = np.searchsorted(ends, drawn, side="right")
    pieces = Pieces(series, drawn - (ends - counts)[series], np.full(wanted, length))
    levels = np.zeros((len(data), len(data.channels)))
    windows = read(data, pieces, levels).reshape(wanted, length, -1)
    windows = windows[~np.isnan(windows).any(axis=(1, 2))]
    if not len(windows):
        raise InputError(f"No window of {length:,} samples is unbroken. Use a shorter length.")
    return windows


def _fit(rows: np.ndarray, method: str, count: int, seed: int) -> np.ndarray:
    from sklearn import cluster, decomposition, preprocessing

    if method == "kmeans":
        return cluster.KMeans(count, n_init=1, random_state=seed).fit(rows).cluster_centers_
    if method == "pca":
        return decomposition.PCA(count, random_state=seed).fit(rows).components_
    if method == "nmf":
        model = decomposition.NMF(count, init="nndsvda", max_iter=100, random_state=seed)
        return model.fit(rows - rows.min()).components_
    if method == "sparse":
        model = decomposition.MiniBatchDictionaryLearning(count, max_iter=2, random_state=seed)
        return model.fit(rows[:: len(rows) // _SPARSE_WINDOWS + 1]).components_
    # k-means on the unit sphere, with the centres put back on it after each step.
    rows = preprocessing.normalize(rows)
    centres, _ = cluster.kmeans_plusplus(rows, count, random_state=seed)
    for _ in range(_SPHERICAL_STEPS):
        members = (rows @ centres.T).argmax(axis=1) == np.arange(count)[:, np.newaxis]
        centres = preprocessing.normalize(members @ rows + 1e-9 * centres)
    return centres
