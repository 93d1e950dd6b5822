"""Clustering time with the number of clusters given, against aeon's KShape at its defaults."""

from aeon.clustering import KShape

import ushapelet
from common import parser_with_data, print_header, print_row, timed, ucr_set
from ushapelet.workers import available_cores

# Every fifth of the equal-length sets that have 100 to 2,000 series, in alphabetical order.
EVERY = 5


def main() -> None:
    args = parser_with_data(__doc__).parse_args()
    sets = {p.stem: ucr_set(args.data, p.stem) for p in sorted((args.data / "ucr").glob("*.npz"))}
    names = [n for n, (x, _) in sets.items() if 100 <= len(x) <= 2000 and (x == x).all()][::EVERY]
    makers = [
        lambda k: ushapelet.UShapeletClustering(k),
        lambda k: KShape(k, n_jobs=available_cores(), random_state=0),
    ]
    for make in makers:  # both compile on first use
        make(2).fit(ushapelet.samples.hidden_patterns(40, 60).values.reshape(40, 60))
    print_header("Set", "Size", "ushapelet, s", "KShape, s", "Ratio")
    totals = [0.0, 0.0]
    for name in names:
        series, k = sets[name][0].astype(float), len(set(sets[name][1]))
        ours, theirs = (timed(lambda: make(k).fit(series))[0] for make in makers)  # noqa: B023
        totals = [totals[0] + ours, totals[1] + theirs]
        print_row(name, "{} × {}".format(*series.shape), ours, theirs, theirs / ours)
    print_row("Total", "", *totals, totals[1] / totals[0])


if __name__ == "__main__":
    main()
