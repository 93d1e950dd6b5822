"""Adjusted Rand index on the UCR sets, with the number of clusters given and without."""

import numpy as np
import pandas as pd

import ushapelet
from common import parser_with_data, print_header, print_row, timed, ucr_set
from ushapelet.metrics import agreement


def measure(series: np.ndarray, labels: np.ndarray, count: int | None, seed: int) -> list[float]:
    model = ushapelet.UShapeletClustering(count, random_state=seed)
    seconds, _ = timed(lambda: model.fit(series))
    return [agreement(labels, model.labels_)["ari"], seconds, model.n_clusters_]


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--part", choices=["first", "second", "ragged"], help="default: all")
    parser.add_argument("--seeds", type=int, default=3, help="how many to average over")
    args = parser.parse_args()
    names = sorted(path.stem for path in (args.data / "ucr").glob("*.npz"))
    ragged = [name for name in names if np.isnan(ucr_set(args.data, name)[0]).any()]
    whole = [name for name in names if name not in ragged]
    parts = {"first": whole[::2], "second": whole[1::2], "ragged": ragged}
    print_header(
        "Set", "Classes", "ARI, number given", "Seconds", "ARI, without", "Seconds", "Found"
    )
    rows = []
    for part in [args.part] if args.part else parts:
        for name in parts[part]:
            series, labels = ucr_set(args.data, name)
            given, free = (
                np.array([measure(series, labels, count, seed) for seed in range(args.seeds)])
                for count in (len(set(labels)), None)
            )
            print_row(name, len(set(labels)), *given.mean(axis=0)[:2], *free.mean(axis=0))
            rows += [(part, seed, given[seed, 0], free[seed, 0]) for seed in range(args.seeds)]
    table = pd.DataFrame(rows, columns=["part", "seed", "number given", "without"])
    print(f"\nMean ARI\n{table.drop(columns='seed').groupby('part').mean().round(3)}")
    seeds = table[table["part"] != "ragged"].drop(columns="part").groupby("seed").mean()
    seeds.loc["all"] = seeds.mean()
    print(f"\nMean ARI on the sets of equal length\n{seeds.round(3)}")


if __name__ == "__main__":
    main()
