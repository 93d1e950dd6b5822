"""Many tabs at once, 100 tabs closed mid-run, Ctrl-C, and each stated limit. For Linux.

    python benchmarks/endurance.py [sharing] [together] [closing] [stopping] [limits]

The limits need 12 GB of memory and as much room for temporary files.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

import ushapelet
from common import print_header, print_row
from ushapelet import samples
from ushapelet.workers import drain

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crowd import COUNTING, FLAGS, SERVING, Member, alive
from dashboard_driver import Server
from light_tab import START, UNDER_WAY, visit
from stated_limits import LIMITS, attempt, capped_process
from visiting import chromium

_CAP_SECONDS = 300


def _long_data(seed: int = 0) -> np.ndarray:
    return np.array(samples.hidden_patterns(3000, 300, random_state=seed).series)


def _cpu_seconds(work: Callable[[], Iterator[object]]) -> float:
    """What the whole process spends while the work goes on. Other programs do not add to it."""
    began = time.process_time()
    drain(work())
    return time.process_time() - began


def sharing() -> None:
    """With an equal share among eight jobs, each takes 8 times as long as alone."""
    trace, done = samples.load("trace"), threading.Event()
    jobs = {name: getattr(ushapelet, name) for name in ("search", "cluster", "learn")}
    short = {name: (lambda job=job: job(trace)) for name, job in jobs.items()}
    alone = {name: min(_cpu_seconds(work) for _ in range(2)) for name, work in short.items()}

    def keep_busy(seed: int) -> None:
        for _ in ushapelet.search(_long_data(seed), [30, 50, 80], "exact"):
            if done.is_set():
                return

    print_header("Job on Trace", "Alone, CPU s", "Beside seven exact searches", "Ratio")
    with ThreadPoolExecutor(8) as threads:
        busy = [threads.submit(keep_busy, seed) for seed in range(7)]
        time.sleep(2)
        for name, work in short.items():
            beside = _cpu_seconds(work)
            print_row(name, alone[name], beside, beside / alone[name])
        assert not any(job.done() for job in busy)
        done.set()
    with ThreadPoolExecutor(8) as threads:
        equal = [lambda s=s: ushapelet.search(_long_data(s)[:400], 50, "exact") for s in range(8)]
        ends = list(threads.map(_cpu_seconds, equal))
    print(f"\nOf eight equal searches, the first ends at {min(ends) / max(ends):.0%} of the last.")


def together() -> None:
    print_header("Threading layer", "Right results", "Most threads", "Seconds of each tab")
    for layer in "default", "workqueue":
        with Server(NUMBA_THREADING_LAYER=layer) as server, chromium() as browser:
            process, pages = psutil.Process(server.process.pid), islice(cycle(START), 8)
            members = [Member(browser, server, page, 600, seed) for seed, page in enumerate(pages)]
            for member in members:
                member.start.dispatch_event("click")
            threads = 0
            while not all(member.button("Next:").is_visible() for member in members):
                assert not any(member.card("notice.error").count() for member in members)
                threads = max(threads, process.num_threads())
                time.sleep(0.5)
            times = [f"{member.name} {member.check().seconds:.0f}" for member in members]
            assert "Traceback" not in server.log, server.log
            print_row(layer, f"{len(times)} of 8", threads, ", ".join(times))


def closing() -> None:
    """The first ten tabs bring in the libraries and the compiled code, and are not counted."""
    print_header("Tabs closed mid-run", "Threads", "Memory, MB", "Tabs and jobs still held")
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, _long_data())
        with Server(file.name, command=["-c", COUNTING + SERVING, *FLAGS]) as server:
            process, pages = psutil.Process(server.process.pid), cycle(START)
            for closed in range(0, 101, 10):
                for _ in range(2):
                    visit(server.url, list(islice(pages, 5)), until=UNDER_WAY)
                if closed in (0, 20, 50, 100):
                    left = _at_rest(server)
                    memory = round(process.memory_info().rss / 1e6)
                    print_row(closed, process.num_threads(), memory, sum(left.values()))
            assert "Traceback" not in server.log, server.log


def _at_rest(server: Server) -> dict[str, int]:
    limit = time.monotonic() + 120
    while any(alive(server).values()) and time.monotonic() < limit:
        time.sleep(1)
    time.sleep(2)
    return alive(server)


def stopping() -> None:
    print_header("Ctrl-C during", "Seconds to the end", "Status", "Traceback", "Files left")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for during, arguments, ready, *cold in _interruptions(folder):
            with tempfile.TemporaryDirectory() as temp, tempfile.TemporaryDirectory() as cache:
                settings = {"TMPDIR": temp} | ({"NUMBA_CACHE_DIR": cache} if cold else {})
                command = [sys.executable, "-m", "ushapelet_app", *arguments.split()]
                pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
                with psutil.Popen(command, cwd=folder, env=os.environ | settings, **pipes) as run:
                    while run.poll() is None and not ready(run):
                        time.sleep(0.001)
                    seconds = _time_to_end(run)
                    noisy = b"Traceback" in run.stderr.read()
                print_row(during, seconds, run.returncode, noisy, len(list(Path(temp).iterdir())))
        with Server(folder / "long.npy") as server, ThreadPoolExecutor(1) as thread:
            staying = thread.submit(visit, server.url, list(islice(cycle(START), 8)), "(?!)")
            while sum(psutil.Process(server.process.pid).cpu_times()[:2]) < 20:
                time.sleep(0.1)
            seconds = _time_to_end(server.process)
            left = len(list(server.temp.glob("ushapelet-*")))
            ending = server.process.returncode, "Traceback" in server.log
            print_row("app, with eight tabs at work", seconds, *ending, left)
            staying.exception()


def _interruptions(folder: Path) -> list[tuple]:
    """Most moments are a number of CPU seconds, so that they do not move with the load."""

    def after(seconds: float) -> Callable[[psutil.Process], bool]:
        return lambda process: sum(process.cpu_times()[:2]) > seconds

    data = _long_data()
    np.save(folder / "long.npy", data)
    np.save(folder / "short.npy", data[:40, :100])
    np.save(folder / "many.npy", samples.hidden_patterns(30_000, 200).series)
    np.savetxt(folder / "large.csv", data, "%.6f", ",")
    (folder / "large.csv").write_bytes((folder / "large.csv").read_bytes() * 60)
    subprocess.run(["gzip", "--fast", "--keep", "large.csv"], cwd=folder, check=True)
    return [
        ("imports", "cluster long.npy", after(0.2)),
        ("imports of app", " ".join(FLAGS), after(1)),
        ("reading 500 MB of CSV", "inspect large.csv", after(2)),
        ("unpacking it", "inspect large.csv.gz", after(2)),
        ("first compilation, search", "search long.npy", after(4), "cold"),
        ("first compilation, learn", "learn long.npy", after(4), "cold"),
        ("first compilation, app", " ".join(FLAGS), after(6), "cold"),
        ("search", "search long.npy --strategy exact", after(5)),
        ("cluster", "cluster many.npy", after(4)),
        ("learn", "learn many.npy --kernels 32", after(4)),
        ("evaluate", "evaluate reconstruction long.npy", after(4)),
        ("drawing for --out", "cluster short.npy --out drawn", after(4)),
        ("writing --out", "search short.npy --out out", lambda _: any(folder.glob("out/*/0"))),
    ]


def limits() -> None:
    """Each attempt has a process of its own, so its time includes the imports."""
    print_header("Limit", "Size", "Cap, GB", "At it: CPU s", "Peak MB", "Past it: CPU s", "Peak MB")
    for name, limit in LIMITS.items():
        cells: list[object] = []
        for past in False, True:
            with tempfile.TemporaryDirectory() as folder, capped_process() as process:
                try:
                    refusal, *cost = attempt(process, name, past, Path(folder), _CAP_SECONDS)
                    right = limit.cause in str(refusal) if past else refusal is None
                    cells += cost if right else [f"WRONG: {refusal}", "-"]
                except (MemoryError, BrokenExecutor) as error:
                    cells += [f"OVER A CAP: {type(error).__name__}", "-"]
        print_row(name, f"{limit.size:,}", limit.memory, *cells)


def _time_to_end(process: subprocess.Popen) -> float:
    assert process.poll() is None, "it ended before it could be interrupted"
    began = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.wait()
    return time.perf_counter() - began


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sharing, together, closing, stopping, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in the background it is ignored
    for name in parser.parse_args().parts or parts:
        parts[name]()
        print()
