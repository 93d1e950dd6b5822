"""Tables 2 and 3 of the SUSh paper on the sets at hand: SUSh against exact search."""

import numpy as np
from sklearn.cluster import KMeans

import ushapelet
from common import parser_with_data, print_header, print_row, timed, ucr_set
from ushapelet.dataset import as_dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.discovery.scoring import verify
from ushapelet.discovery.screening import Scored, all_gaps
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.metrics import agreement
from ushapelet.workers import Workers, drain

SETS = {
    "Trace": 30,
    "CBF": 40,
    "ECGFiveDays": 30,
    "FaceFour": 50,
    "GunPoint": 40,
    "ShakeGestureWiimoteZ": 30,
    "ShapeletSim": 30,
    "ToeSegmentation1": 60,
    "TwoLeadECG": 20,
}
SEEDS = range(10)


def good_enough_gap(series: np.ndarray, best: Shapelet) -> float:
    """Definition 7: the largest gap of a candidate that splits otherwise than the best."""
    windows, workers = Windows(Signals.of(as_dataset(series)), best.length), Workers.create()
    scored = Scored.join(part for part, _ in all_gaps(windows, 5, workers))
    for source, start, _ in zip(*scored.best(len(scored.gap)), strict=True):
        other = verify(windows, source, start, 5, workers)
        if not np.array_equal(other.members, best.members):
            return other.gap
    return 0.0


def compare(name: str, series: np.ndarray, labels: np.ndarray, length: int) -> None:
    classes = len(set(labels))

    def search(strategy: str, seed: int = 0) -> Shapelet:
        return drain(ushapelet.search(series, length, strategy, random_state=seed)).best

    def rand_index(strategy: str, seed: int = 0) -> float:
        snapshots = ushapelet.cluster(series, classes, "split", length, strategy, random_state=seed)
        return agreement(labels, drain(snapshots).labels)["rand_index"]

    exact_time, best = timed(lambda: search("exact"), 1)
    sush_time, _ = timed(lambda: search("sush"), 1)
    found, floor = [search("sush", seed) for seed in SEEDS], good_enough_gap(series, best)
    good = sum(
        bool(s) and np.array_equal(s.members, best.members) and s.gap >= floor for s in found
    )
    k_means = np.nan
    if not np.isnan(series).any():
        k_means = agreement(labels, KMeans(classes, random_state=0).fit_predict(series))[
            "rand_index"
        ]
    print_row(
        name,
        length,
        exact_time,
        exact_time / sush_time,
        k_means,
        rand_index("exact"),
        float(np.mean([rand_index("sush", seed) for seed in SEEDS])),
        f"{good} of {len(SEEDS)}",
        float(np.mean([s.gap if s else 0 for s in found]) / best.gap),
    )


def main() -> None:
    args = parser_with_data(__doc__).parse_args()
    print_header(
        *("Set", "Length", "Exact, s", "SUSh, × faster"),
        *("Rand, k-means", "Rand, exact", "Rand, SUSh", "Good enough", "Share of best gap"),
    )
    for name, length in [("Trace", 50), *SETS.items()]:
        compare(name, *ucr_set(args.data, name), length)


if __name__ == "__main__":
    main()
