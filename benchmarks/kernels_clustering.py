"""Figures 4.6 and 4.7 of the thesis: whole series clustered under five measures of likeness.

The peers are aeon's k-medoids. Sets are cut to 200 series, which keeps its warping affordable.
"""

import warnings

import numpy as np
from aeon.clustering import TimeSeriesKMedoids
from aeon.distances import pairwise_distance
from scipy.stats import zscore

from common import parser_with_data, print_header, print_row, ucr_set
from ushapelet.kernels.whole_series import cluster_series
from ushapelet.metrics import agreement

SETS = ("Beef", "CBF", "Coffee", "ECG200", "FaceFour", "GunPoint", "SyntheticControl", "Trace")
PEERS = {"Euclidean": "euclidean", "DTW": "dtw", "Weighted DTW": "wdtw"}
PENALTIES = {"Shift-invariant": 0, "With lag penalty": 1}


def shifted_distances(series: np.ndarray, penalty: float) -> np.ndarray:
    """Between unit vectors, at the best penalised lag."""
    length = series.shape[1]
    spectra = np.fft.rfft(series / np.sqrt(length), 2 * length)
    costs = penalty * np.abs(np.fft.fftfreq(2 * length, 0.5))
    cosines = [(np.fft.irfft(spectra * one.conj()) - costs).max(axis=1) for one in spectra]
    return np.sqrt(np.maximum(2 - 2 * np.array(cosines), 0))


def scores(labels: np.ndarray, found: np.ndarray, distances: np.ndarray) -> list[float]:
    same, measures = found[:, np.newaxis] == found, agreement(labels, found)
    within = distances[same & ~np.eye(len(found), dtype=bool)].mean()
    return [
        measures["conditional_entropy"],
        measures["f_measure"],
        within / distances[~same].mean(),
    ]


def compare(series: np.ndarray, labels: np.ndarray) -> list[list[float]]:
    count, rows = len(np.unique(labels)), []
    for name in PEERS.values():
        distances = pairwise_distance(series, method=name)
        model = TimeSeriesKMedoids(count, distance=name, n_init=5, random_state=0)
        # It would compute each distance again, one Python call at a time.
        model._compute_pairwise = lambda _, rows, columns, d=distances: d[np.ix_(rows, columns)]
        found = model.fit(series).labels_
        rows.append(scores(labels, found, distances if name == "euclidean" else distances**0.5))
    for penalty in PENALTIES.values():
        found = cluster_series(series, count, lag_penalty=penalty).labels
        rows.append(scores(labels, found, shifted_distances(series, penalty)))
    return rows


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder, results = parser_with_data(__doc__).parse_args().data, []
    print("Entropy (lower is better) / F-measure (higher) / within over between distance (lower)")
    print_header("Set", *PEERS, *PENALTIES)
    for name in (*SETS, "Mean"):
        if name in SETS:
            series, labels = ucr_set(folder, name)
            results.append(compare(zscore(series[:200].astype(float), axis=1), labels[:200]))
        rows = results[-1] if name in SETS else np.mean(results, axis=0)
        print_row(name, *(" / ".join(f"{value:.2f}" for value in row) for row in rows))
