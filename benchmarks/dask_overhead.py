"""The same jobs on threads and on a local Dask cluster with one worker for each core."""

import argparse

import numpy as np
from distributed import Client, LocalCluster

import ushapelet
from common import print_header, print_row, timed
from ushapelet.workers import available_cores, drain


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    walks = np.random.default_rng(0).normal(size=(2000, 300)).cumsum(axis=1)
    planted = ushapelet.samples.hidden_patterns(100_000, 200, 3, background=0.7)
    jobs = {
        "Exact search, 200 × 300": lambda e: ushapelet.search(walks[:200], 50, "exact", executor=e),
        "Exact search, 2,000 × 300": lambda e: ushapelet.search(walks, 50, "exact", executor=e),
        "Search, 100,000 × 200": lambda e: ushapelet.search(planted, 40, executor=e),
        "Clustering, 100,000 × 200": lambda e: ushapelet.cluster(planted, executor=e),
    }
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=available_cores(), **options) as local, Client(local) as client:
        for executor in (None, client):  # every process loads its loops
            drain(ushapelet.search(walks[:600], 50, effort=0.01, executor=executor))
            drain(ushapelet.cluster(planted.take(np.arange(600)), executor=executor))
        print_header("Job", "Threads, s", "Dask, s", "Ratio")
        for name, job in jobs.items():
            here, there = (timed(lambda: drain(job(e)))[0] for e in (None, client))  # noqa: B023
            print_row(name, here, there, there / here)


if __name__ == "__main__":
    main()
