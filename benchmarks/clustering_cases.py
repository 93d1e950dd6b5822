"""Default clustering on planted patterns among background, on noise, ECG and power demand."""

from pathlib import Path

import numpy as np
import pandas as pd

import ushapelet
from common import parser_with_data, print_header, print_row
from ecg_strips import strips
from mixed_events import mixed_events
from ushapelet import prepare, samples
from ushapelet.clustering.baselines import whole_series_kmeans
from ushapelet.metrics import agreement
from ushapelet.workers import drain

SEEDS = range(3)
DUTCH_HOLIDAYS = ["01-01", "03-28", "03-31", "04-30", "05-05", "05-08", "05-19", "12-25", "12-26"]


def cluster(data: ushapelet.Dataset, count: int | None = None) -> np.ndarray:
    return drain(ushapelet.cluster(data, count)).labels


def planted(_: Path) -> None:
    print_header("Noise", "Background", "Mean ARI", "Worst ARI", "Most leaked", "k-means ARI")
    for noise in ("white", "random walk"):
        for share in (0, 0.3, 0.6, 0.9):
            ours, leaks, theirs = [], [], []
            for seed in SEEDS:
                classes = 2 + seed % 2
                data = samples.hidden_patterns(
                    600, 200, classes, background=share, noise=noise, random_state=100 + seed
                )
                labels = cluster(data)
                ours.append(agreement(data.labels, labels)["ari"])
                leaks.append(np.mean(labels[data.labels == "background"] >= 0) if share else 0)
                k_means = whole_series_kmeans(data, classes + bool(share), seed)
                theirs.append(agreement(data.labels, k_means)["ari"])
            row = (np.mean(ours), min(ours), f"{max(leaks):.1%}", np.mean(theirs))
            print_row(noise, f"{share:.0%}", *row)


def mixed(_: Path) -> None:
    """Without the number of clusters. Series of one kind must all be in one group."""
    scores = []
    for seed in range(100, 160):
        series, kinds = mixed_events(seed)
        labels = cluster(ushapelet.Dataset.from_series(series))
        several = len(set(kinds)) > 1
        commonest = np.bincount(labels + 1).max() / len(labels)
        scores.append(agreement(kinds, labels)["ari"] if several else commonest)
    print_header("Sets of mixed events", "With ARI over 0.9", "Mean ARI", "Worst ARI")
    print_row(len(scores), int(np.sum(np.array(scores) > 0.9)), np.mean(scores), min(scores))


def noise(_: Path) -> None:
    print_header("Noise", "Runs that found a cluster")
    sizes = [(30, 80), (60, 400), (100, 40), (100, 150), (200, 250), (400, 100)]
    for name, shape in (("white", np.asarray), ("random walk", lambda x: x.cumsum(axis=1))):
        rng = np.random.default_rng(100)
        found = sum(cluster(shape(rng.normal(size=size))).max() >= 0 for size in sizes)
        print_row(name, f"{found} of {len(sizes)}")


def ecg(data: Path) -> None:
    print_header("Record", "Beat", "Rand index, defaults", "Clusters found", "Rand index, 2 given")
    for record, symbol in (("203", "V"), ("102", "/"), ("100", "A")):
        recording = ushapelet.load(data / "recordings" / "mitdb" / f"{record}.hea")
        sets = [strips(recording, symbol, 100 + seed) for seed in SEEDS]
        free, given = ([cluster(one, count) for one in sets] for count in (None, 2))
        scores = [
            np.mean(
                [agreement(s.labels, x)["rand_index"] for s, x in zip(sets, found, strict=True)]
            )
            for found in (free, given)
        ]
        print_row(record, symbol, scores[0], [int(x.max()) + 1 for x in free], scores[1])

    beats = prepare.CutAtPeaks().apply(recording)
    early = recording.events.loc[recording.events["symbol"] == "A", "sample"].to_numpy()
    into = early - beats.table["offset"].to_numpy()[:, np.newaxis]
    atrial = ((into > 0) & (into < beats.lengths[:, np.newaxis] / 2)).any(axis=1)
    result = drain(ushapelet.cluster(beats))
    best = np.bincount(result.labels[atrial] + 1).argmax() - 1
    print(
        f"\nRecord 100 cut at its {len(beats)} peaks: a cluster of {np.sum(result.labels == best)} "
        f"holds {np.sum(result.labels[atrial] == best)} of the {atrial.sum()} atrial premature "
        f"beats. {result.explanations[best].sentence(beats)}"
    )


def power(data: Path) -> None:
    recording = ushapelet.load(data / "recordings" / "dutch_power_demand_1997.txt")
    steps = [prepare.SetTime("15 min", "1997-01-01"), prepare.CutCalendar("day")]
    days = prepare.apply(recording, steps)
    dates = pd.DatetimeIndex(days.table["start"])
    off = (dates.day_of_week > 4) | dates.strftime("%m-%d").isin(DUTCH_HOLIDAYS)
    result = drain(ushapelet.cluster(days))
    print(f"Dutch power demand, days off against working days: {result.note}")
    print(ushapelet.metrics.confusion(np.where(off, "off", "working"), result.labels))
    print(*(explanation.sentence(days) for explanation in result.explanations), sep="\n")


def main() -> None:
    cases = {case.__name__: case for case in (planted, mixed, noise, ecg, power)}
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=cases, action="append")
    args = parser.parse_args()
    for name in args.only or cases:
        cases[name](args.data)
        print()


if __name__ == "__main__":
    main()
