"""What the benchmarks share: the data folder, time, memory and tables."""

import argparse
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder; see docs/benchmarks.md")
    return parser


def ucr_set(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Series and labels of a UCR set, train and test together, in a shuffled order."""
    with np.load(data / "ucr" / f"{name}.npz") as stored:
        order = np.random.default_rng(0).permutation(len(stored["y"]))
        return stored["X"][order], stored["y"][order]


def timed(run: Callable[[], Any], seconds: float = 0) -> tuple[float, Any]:
    """The best time of as many runs as fit in `seconds` (at least one), and the result."""
    times: list[float] = []
    while not times or sum(times) + min(times) < seconds:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_memory(pid: int | str = "self") -> float:
    """Of a process, in MB, on Linux."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024e-6


def forget_peak(pid: int | str = "self") -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: Any) -> None:
    texts: Iterable[str] = (
        f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("| " + " | ".join(texts) + " |", flush=True)
