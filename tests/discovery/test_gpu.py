"""The GPU's loops against the oracle: on a real card where there is one, and in the simulator."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from numba import cuda

import awkward
import naive
import ushapelet
from ushapelet import samples
from ushapelet.dataset import as_dataset
from ushapelet.discovery import screening
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers, drain

needs_gpu = pytest.mark.skipif(not cuda.is_available(), reason="no CUDA GPU")

# The simulator starts a Python thread for each of the GPU's, so it gets few.
SIMULATION = """
import pickle, sys
from ushapelet.distance.gpu import compiling
compiling.THREADS = 2
from ushapelet.discovery import gpu_gap
from ushapelet.distance.gpu import sweep
gpu_gap._BLOCKS = sweep._MOST_BLOCKS = 2
from ushapelet.discovery.screening import all_gaps
from ushapelet.workers import Workers
results = all_gaps(pickle.load(sys.stdin.buffer), 5, Workers.create(device="cuda"))
pickle.dump([part for part, _ in results], sys.stdout.buffer)
"""


def windows_of(data, length):
    return Windows(Signals.of(as_dataset(data)), length)


def by_place(parts):
    series, start, gap = screening.Scored.join(parts)
    assert len(set(zip(series, start, strict=True))) == len(gap)
    return dict(sorted(zip(zip(series, start, strict=True), gap, strict=True)))


def gaps_on(device, data, length):
    results = screening.all_gaps(windows_of(data, length), 5, Workers.create(device=device))
    return by_place(part for part, _ in results)


def errors(found, expected):
    assert list(found) == list(expected)
    found, expected = (np.maximum(list(gaps.values()), 0) for gaps in (found, expected))
    return np.abs(found - expected)


def test_the_simulated_gpu_equals_the_oracle():
    data = awkward.make(3, count=6, size=45)
    data[1], data[2][30:], data[3][8], data[4] = data[1][:12], 1.0, np.nan, data[4][:20] + 1e9
    paths = os.pathsep.join(sys.path)
    printed = subprocess.run(
        [sys.executable, "-c", SIMULATION],
        input=pickle.dumps(windows_of(data, 9)),
        env={**os.environ, "NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    assert errors(by_place(pickle.loads(printed)), naive.gaps(data, 9)).max() < 2e-4


@pytest.mark.skipif(cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_refused_before_the_search():
    with pytest.raises(ushapelet.InputError, match="No CUDA GPU was found"):
        ushapelet.search(awkward.make(0), 8, device="cuda")


@needs_gpu
@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_the_best_gap_equals_the_oracle(data, length):
    expected = max(naive.gaps(data, length).values(), default=0)
    if expected > 0.01:
        best = drain(ushapelet.search(data, length, "exact", device="cuda")).best
        assert best.gap == pytest.approx(expected, abs=1e-4)


@needs_gpu
@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_every_correlation_equals_the_oracle(data, length):
    from ushapelet.distance.gpu.sweep import WHOLE, Sweeper

    windows = windows_of(data, length)
    series, starts, block = Sweeper(windows).sweep([windows.pack(0)])
    assert sorted(zip(series, starts, strict=True)) == naive.candidates(data, length)
    queries = (data[s][t : t + length] for s, t in zip(series, starts, strict=True))
    expected = [1 - naive.orderline(data, query)[windows.series] ** 2 / 2 for query in queries]
    np.testing.assert_allclose(block.copy_to_host() / WHOLE, np.ravel(expected), atol=2e-4)


@needs_gpu
@pytest.mark.parametrize(
    ("troubles", "count", "size", "length"),
    [
        ([awkward.ragged, awkward.gaps], 700, 90, 21),
        ([awkward.fading, awkward.offset], 12, 3000, 40),
        ([], 9, 4000, 700),
        ([awkward.ragged], 30_000, 12, 9),
    ],
)
def test_every_gap_equals_the_processors(monkeypatch, troubles, count, size, length):
    monkeypatch.setattr("ushapelet.distance.windows.SHARD_SAMPLES", 20_000)
    monkeypatch.setitem(screening.LIMITS, "cuda", screening._Limits(32 << 20, 1e11, -1))
    data = awkward.make(1, troubles, count, size)
    found = errors(gaps_on("cuda", data, length), gaps_on("cpu", data, length))
    assert np.quantile(found, 0.999) < 2e-4


@needs_gpu
@pytest.mark.parametrize("options", [{"strategy": "exact"}, {"effort": 1e-3}])
def test_searches_side_by_side_find_what_the_processor_finds(options):
    data = samples.hidden_patterns(600, 80)

    def best(device):
        return drain(ushapelet.search(data, [12, 20], device=device, **options)).best

    with ThreadPoolExecutor(4) as pool:
        expected, *others = pool.map(best, ["cpu", "cuda", "cuda", "cuda"])
    assert {(one.candidate, one.gap) for one in others} == {(expected.candidate, expected.gap)}


@needs_gpu
def test_a_job_too_large_for_the_gpu_is_refused(monkeypatch):
    monkeypatch.setattr("ushapelet.discovery.gpu_gap._BLOCKS", 1 << 26)
    with pytest.raises(ushapelet.InputError, match="too little free memory"):
        drain(ushapelet.search(awkward.make(0), 8, "exact", device="cuda"))
