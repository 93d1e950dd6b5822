"""Time saving, opening and keeping a project, beside writing the same samples with NumPy."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ushapelet import samples
from ushapelet.clustering import edits
from ushapelet_app.project import open_project, save_project
from ushapelet_app.project.kept import Shelf, kept_folder
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Source


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def write_plainly(values: np.ndarray, path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, values)
        os.fsync(file.fileno())


def measure(count: int, size: int, folder: Path) -> None:
    data = samples.hidden_patterns(count, size, 3)
    workspace = Workspace(Source("generated", data, ""))
    workspace.clusters.settings.param.update(method="consensus", n_clusters=3)
    workspace.clusters.start()
    while workspace.poll():
        time.sleep(0.05)
    project, path, shelf = workspace.project(), folder / "work.ushapelet", Shelf("benchmark")
    (run,) = project.history
    outcome = replace(run.outcome, result=edits.set_threshold(run.result, data, 0, 0.5))
    edited = replace(project, history=(replace(run, outcome=outcome),))

    times = {
        "NumPy": seconds(lambda: write_plainly(data.values, folder / "plain.npy")),
        "save": seconds(lambda: save_project(project, path)),
        "open": seconds(lambda: open_project(path)),
    }
    for name, version in (("first copy", project), ("after an edit", edited)):
        before = {file.stat().st_mtime_ns for file in kept_folder().rglob("*.*")}
        shelf.hold(version, unsaved=True)
        times[name] = seconds(shelf.write)
    facts = [file.stat() for file in kept_folder().rglob("*.*")]
    written = sum(fact.st_size for fact in facts if fact.st_mtime_ns not in before)
    print(f"{data.describe()}: {data.values.nbytes / 1e6:.1f} MB of samples")
    print(f"  file {path.stat().st_size / 1e6:.1f} MB; an edit writes {written / 1e6:.1f} MB")
    for name, taken in times.items():
        print(f"  {name}: {taken:.2f} s, {taken / times['NumPy']:.1f} times NumPy")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["USHAPELET_STATE"] = scratch
        for shape in ((2_000, 500), (20_000, 500)):
            measure(*shape, Path(scratch))
