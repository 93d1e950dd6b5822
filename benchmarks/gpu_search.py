"""Exact search on a GPU, with scoring, against stumpy's gpu_stump and against the processor."""

import warnings

import numpy as np
import stumpy
from numba import cuda

import ushapelet
from common import print_header, print_row, timed
from ushapelet.dataset import as_dataset
from ushapelet.workers import available_cores, drain

# series, samples, length
WALKS = [
    (200, 275, 50),
    (20, 10_000, 200),
    (2000, 60, 20),
    (2000, 500, 50),
    (20_000, 200, 50),
    (50, 100_000, 100),
]
STUMPY_MOST_POINTS, PROCESSOR_MOST_POINTS = 200_000, 1_000_000


def compare(series: np.ndarray, length: int) -> None:
    data = as_dataset(series)
    seconds, found = timed(lambda: drain(ushapelet.search(data, length, "exact", device="cuda")), 3)
    rate, stump_ratio, processor_ratio = found.candidates**2 / seconds, np.nan, np.nan
    if series.size <= STUMPY_MOST_POINTS:
        stump, profile = timed(lambda: stumpy.gpu_stump(series.ravel(), length), 3)
        stump_ratio = rate / (len(profile) ** 2 / stump)
    if series.size <= PROCESSOR_MOST_POINTS:
        processor, expected = timed(lambda: drain(ushapelet.search(data, length, "exact")), 3)
        assert found.best.candidate == expected.best.candidate
        processor_ratio = processor / seconds
    print_row(data.describe(), length, seconds, rate, stump_ratio, processor_ratio)


def main() -> None:
    warnings.filterwarnings("ignore", module="numba")  # of stumpy's small grids
    rng = np.random.default_rng(0)
    small = rng.normal(size=(40, 30))
    stumpy.gpu_stump(small.ravel(), 20)
    drain(ushapelet.search(small, 10, "exact"))
    first, _ = timed(lambda: drain(ushapelet.search(small, 10, "exact", device="cuda")))
    print(f"{cuda.get_current_device().name}, {available_cores()} cores; first call {first:.1f} s")
    print_header(
        "Random walks", "Length", "Seconds", "Pairs a second", "× gpu_stump", "× processor"
    )
    for count, size, length in WALKS:
        compare(rng.normal(size=(count, size)).cumsum(1), length)


if __name__ == "__main__":
    main()
