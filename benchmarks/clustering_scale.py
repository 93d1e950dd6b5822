"""Default clustering of 10,000 and of 100,000 series of 200 samples: planted classes in noise."""

import resource

import ushapelet
from common import print_header, print_row, timed
from ushapelet.metrics import agreement


def main() -> None:
    ushapelet.UShapeletClustering().fit(ushapelet.samples.hidden_patterns(60, 100))
    print_header("Series", "Seconds", "Against the first", "ARI", "Peak memory, MB")
    first = None
    for count in (10_000, 100_000):
        data = ushapelet.samples.hidden_patterns(count, 200, background=0.7, random_state=100)
        seconds, model = timed(lambda: ushapelet.UShapeletClustering().fit(data))  # noqa: B023
        first = first or seconds
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print_row(
            count, seconds, seconds / first, agreement(data.labels, model.labels_)["ari"], peak
        )


if __name__ == "__main__":
    main()
