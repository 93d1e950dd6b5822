"""What a job is expected to take, what it does take, and the refusal of one that cannot fit."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ushapelet
from ushapelet import Dataset, InputError, costs, memory, prepare, samples
from ushapelet.clustering import auto
from ushapelet.distance import windows
from ushapelet.workers import drain

JOBS = ["search", "cluster", "learn"]


def of_size(count, length):
    """Series with no samples behind them."""
    table = pd.DataFrame({"id": np.arange(count)})
    return Dataset(None, np.zeros(count, int), np.full(count, length), table, ("value",), ("",))


def peak_of(run):
    tracemalloc.start()
    try:
        return run(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("job", JOBS)
def test_an_estimate_reads_no_samples_and_grows_with_the_data(job):
    small, large = (ushapelet.estimate(job, of_size(count, 200)) for count in (100, 100_000))
    assert 0 < 2 * small.seconds < large.seconds
    assert 0 < small.bytes < large.bytes < 4e9


def test_an_estimate_follows_the_settings(monkeypatch):
    monkeypatch.setattr("ushapelet.estimating.available_cores", lambda: 4)

    def seconds(job, *settings, **options):
        return ushapelet.estimate(job, of_size(20_000, 200), *settings, **options).seconds

    usual = seconds("search", 50)
    assert seconds("search", 50, effort=0.25) < usual < seconds("search", 50, effort=4)
    assert 2 * usual < seconds("search", 50, "sush") < seconds("search", 50, "exact")
    assert seconds("search", n_jobs=1) > 2 * seconds("search", n_jobs=4)
    assert seconds("search", n_jobs=4) == seconds("search", n_jobs=64)
    assert seconds("cluster", 3) < seconds("cluster")
    assert seconds("cluster", method="split", strategy="exact") > 100 * seconds("cluster")
    assert seconds("learn", "sparse", 4, 16) < seconds("learn", "sparse", 32, 128)


@pytest.mark.parametrize(
    ("job", "count", "options", "cause"),
    [
        ("sort", 9, {}, "no known job"),
        ("search", 3, {}, "only 3 series"),
        ("search", 9, {"length": 51}, "too long"),
        ("cluster", 9, {"n_clusters": "many"}, "whole number"),
        ("cluster", 9, {"method": "best"}, "no known method"),
        ("learn", 9, {"length": 51}, "longer than the signal"),
        ("learn", 9, {"n_kernels": 0}, "whole number"),
    ],
)
def test_bad_settings_have_no_estimate(job, count, options, cause):
    with pytest.raises(InputError, match=cause):
        ushapelet.estimate(job, of_size(count, 50), **options)


@pytest.mark.parametrize("job", JOBS)
def test_a_job_takes_about_its_expected_memory_and_never_less_than_refuses_it(job):
    data, options = samples.hidden_patterns(400, 120), {"length": 24, "n_jobs": 1}
    drain(getattr(ushapelet, job)(data.take(np.arange(40)), **options))  # compiles
    _, peak = peak_of(lambda: drain(getattr(ushapelet, job)(data, **options)))
    expected = ushapelet.estimate(job, data, **options).bytes
    assert costs._SURE_SHARE * expected < peak < 4 * expected


@pytest.mark.parametrize("job", JOBS)
def test_a_job_that_cannot_fit_is_refused_at_the_call(monkeypatch, job):
    monkeypatch.setattr(memory, "free_memory", lambda: 20_000_000)
    options = {"n_kernels": 128, "length": 1000} if job == "learn" else {}
    with pytest.raises(InputError, match=r"needs about [\d.]+ [MG]B of memory, and 20 MB is free"):
        getattr(ushapelet, job)(of_size(2000, 5000), **options)


def test_large_steps_and_results_are_refused_and_small_ones_are_not(monkeypatch):
    small = samples.hidden_patterns(40, 60)
    learner = ushapelet.KernelLearner(max_rounds=2).fit(small)
    large = replace(small.take(np.zeros(100_000, int)), time=ushapelet.TimeBase(1.0))
    monkeypatch.setattr(memory, "free_memory", lambda: 1_000_000)
    for run in (
        lambda data: prepare.Resample("2 Hz").apply(data),
        lambda data: prepare.CutWindows(10, 5).apply(data),
        lambda data: Dataset.from_series(np.broadcast_to(np.int16(1), (len(data), 60))),
        learner.transform,
        learner.reconstruct,
        lambda data: learner.encode(data, budget=2),
    ):
        assert len(run(large.take(np.arange(40)))) >= 40
        with pytest.raises(InputError, match="and 1 MB is free"):
            run(large)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "{}"}),
        ("0::/", {"memory.max": "{}"}),
        ("5:cpu:/x\n4:memory:/docker/x", {"memory/memory.limit_in_bytes": "{}"}),
    ],
)
def test_a_containers_limit_is_read(monkeypatch, tmp_path, membership, files):
    for name, text in {**files, "own": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.format(1000) + "\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    assert memory._container_limits() == [1000]
    assert memory.free_memory() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_limit_on_the_address_space_counts():
    script = """
import psutil
from ushapelet.memory import free_memory
own = psutil.Process()
own.rlimit(psutil.RLIMIT_AS, (own.memory_info().vms + 10**8,) * 2)
print(free_memory())
"""
    free = int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout)
    assert 9e7 < free <= 1e8


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_mapped_file_is_not_copied_whole(monkeypatch, tmp_path, kind):
    # The bounded caches and the panel are shrunk, so that this file is far larger than they are.
    monkeypatch.setattr(windows, "SHARD_SAMPLES", 1 << 15)
    monkeypatch.setattr(windows, "KEPT_SHARDS", 2)
    monkeypatch.setattr(auto, "PANEL", 30)
    values = np.random.default_rng(0).standard_normal((24_000 // kind().itemsize, 1500), kind)
    np.save(tmp_path / "series.npy", values)
    data, loading = peak_of(lambda: ushapelet.load(tmp_path / "series.npy"))
    options, peaks = {"length": 8, "n_jobs": 1}, [loading]
    for job in (
        lambda data: next(s for s in ushapelet.search(data, effort=1e-3, **options) if s.best),
        lambda data: drain(ushapelet.cluster(data, 2, "consensus", matters="level", **options)),
        lambda data: drain(ushapelet.learn(data, n_kernels=2, max_rounds=1, **options)),
    ):
        job(data.take(np.arange(8)))  # compiles
        peaks.append(peak_of(lambda: job(data))[1])  # noqa: B023
    assert max(peaks) < values.nbytes, peaks
