"""Adjusted Rand index on the UCR sets, with the number of clusters given and without."""

import numpy as np
import pandas as pd

import ushapelet
from common import parser_with_data, print_header, print_row, timed, ucr_set
from ushapelet.metrics import agreement


def measure(series: np.ndarray, labels: np.ndarray, count: int | None) -> tuple[float, float, int]:
    seconds, model = timed(lambda: ushapelet.UShapeletClustering(count).fit(series))
    return agreement(labels, model.labels_)["ari"], seconds, model.n_clusters_


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--part", choices=["first", "second", "ragged"], help="default: all")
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
            given, free = (measure(series, labels, count) for count in (len(set(labels)), None))
            print_row(name, len(set(labels)), *given[:2], *free)
            rows.append((part, given[0], free[0]))
    table = pd.DataFrame(rows, columns=["part", "number given", "without"]).set_index("part")
    means = table.groupby("part").mean()
    means.loc["first and second"] = table.drop("ragged", errors="ignore").mean()
    print(f"\nMean ARI\n{means.round(3)}")


if __name__ == "__main__":
    main()
