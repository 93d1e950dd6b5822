"""Exact search, with scoring, against the self-joins of pyscamp and stumpy on the same points."""

import numba
import numpy as np
import pyscamp
import stumpy

import ushapelet
from common import parser_with_data, print_header, print_row, timed, ucr_set
from ushapelet.dataset import as_dataset
from ushapelet.workers import available_cores, drain

# name, series taken, length
REAL = [
    ("Trace", 200, 50),
    ("GunPointAgeSpan", 451, 30),
    ("Ham", 214, 80),
    ("OSULeaf", 442, 64),
    ("SyntheticControl", 600, 15),
    ("ShakeGestureWiimoteZ", 100, 30),
    ("PLAID", 300, 40),
    ("Rock", 20, 200),
    ("ECG5000", 2000, 30),
]
# series, samples, length
WALKS = [(20, 100, 20), (20, 2000, 20), (20, 2000, 400), (100, 2000, 100), (2000, 100, 10)]
STUMPY_MOST_POINTS = 100_000


def compare(name: str, series: np.ndarray, length: int, threads: int) -> None:
    data = as_dataset(series)
    points = np.concatenate(data.series).astype(float)
    ours, _ = timed(lambda: drain(ushapelet.search(data, length, "exact", n_jobs=threads)), 3)
    scamp, _ = timed(lambda: pyscamp.selfjoin(points, length, threads=threads), 5)
    stump = np.nan
    if len(points) <= STUMPY_MOST_POINTS:
        stump, _ = timed(lambda: stumpy.stump(points, length), 1)
    print_row(name, data.describe(), length, ours, scamp / ours, stump / ours)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--threads", type=int, default=available_cores())
    args = parser.parse_args()
    numba.set_num_threads(args.threads)
    rng = np.random.default_rng(0)
    stumpy.stump(rng.normal(size=200), 20)
    drain(ushapelet.search(rng.normal(size=(40, 30)), 10))
    print_header("Set", "Size", "Length", "Seconds", "× pyscamp", "× stumpy")
    for name, count, length in REAL:
        compare(name, ucr_set(args.data, name)[0][:count], length, args.threads)
    for count, size, length in WALKS:
        compare("random walks", rng.normal(size=(count, size)).cumsum(1), length, args.threads)


if __name__ == "__main__":
    main()
