"""The order in which the pool serves jobs, on a clock that only the blocks move."""

import threading
from concurrent.futures import wait

import pytest

from ushapelet import pool


class Bench:
    """A pool of one thread, which is held until every job has queued its blocks."""

    def __init__(self):
        self.pool, self.now, self.order = pool.FairPool(1), 0.0, ""

    def run(self, **jobs):
        gate, self.order = threading.Event(), ""
        futures = [self.pool.submit(gate.wait)]

        def queue(name, count, seconds):
            futures.extend(self.pool.submit(self._block, name, seconds) for _ in range(count))

        for name, blocks in jobs.items():
            if name == "m":  # the main thread, which keeps its account from run to run
                queue(name, *blocks)
            else:
                thread = threading.Thread(target=queue, args=[name, *blocks])
                thread.start()
                thread.join()
        gate.set()
        wait(futures)
        return self.order

    def _block(self, name, seconds):
        self.now += seconds
        self.order += name


@pytest.fixture
def bench(monkeypatch):
    bench = Bench()
    monkeypatch.setattr(pool, "thread_time", lambda: bench.now)
    return bench


def test_jobs_get_equal_time_whatever_the_size_of_their_blocks(bench):
    assert bench.run(a=(3, 4), b=(3, 4), s=(8, 1)) == "abssssabssssab"


def test_a_newcomer_does_not_make_up_for_the_time_before_it_came(bench):
    bench.run(m=(100, 1))
    order = bench.run(m=(10, 1), n=(10, 1))
    assert order[:10].count("m") >= 4


def test_a_failed_or_dropped_block_leaves_the_rest(bench):
    gate = threading.Event()
    calls = gate.wait, pytest.fail, lambda: 1 / 0, lambda: "last"
    _, dropped, failed, last = map(bench.pool.submit, calls)
    assert dropped.cancel()
    gate.set()
    assert isinstance(failed.exception(), ZeroDivisionError) and last.result() == "last"
