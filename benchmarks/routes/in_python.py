"""Each feature as calls in one new Python process, imports included."""

import json
import os
import subprocess
import sys
import time
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import ushapelet
from common import forget_peak, peak_memory, timed
from routes.catalogue import FEATURES, PROJECT, SECOND, STUDIES, SUBJECTS, Taken


def measure(folder: Path, features: list[str], environment: dict[str, str]) -> dict[str, Taken]:
    printed = subprocess.run(
        [sys.executable, "-m", __name__, str(folder), str(time.time()), *features],
        cwd=Path(__file__).parents[1],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        check=True,
    )
    return {name: Taken(*taken) for name, taken in json.loads(printed.stdout).items()}


class Script:
    """A method for each feature."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.data = cache(lambda feature: ushapelet.load(folder / FEATURES[feature].file))

    def load(self) -> None:
        self.data("load")

    def prepare(self) -> None:
        data = self.data("prepare")
        ushapelet.prepare.apply(data, ushapelet.prepare.propose(data).steps)

    def search(self) -> None:
        *_, _ = ushapelet.search(self.data("load"))

    def cluster(self) -> None:
        *_, self._clusters = ushapelet.cluster(self.data("load"))

    def learn(self) -> None:
        *_, _ = ushapelet.learn(self.data("learn"))

    def study(self, name: str) -> None:
        table = {"table": self._folder / SUBJECTS} if name == "subjects" else {}
        *_, _ = ushapelet.evaluation.evaluate(name, self.data(name), **table)

    def figure(self) -> None:
        from ushapelet_app.export.drawing import Plate
        from ushapelet_app.export.figures import render
        from ushapelet_app.export.style import Style
        from ushapelet_app.plots.clusters.overview import map_plot

        render(Plate.of("map", "", map_plot(self.data("load"), self._clusters)), Style(), ["png"])

    def report(self) -> None:
        from ushapelet_app.export.bundle import Bundle
        from ushapelet_app.export.files import Export

        source, run = self._work()
        self._export = Export(Bundle(source, clusters=run))
        self._export.report()

    def export(self) -> None:
        from ushapelet_app.export.style import Style

        self._export.archive(Style())

    def save(self) -> None:
        from ushapelet_app.project import Project, Run, save_project

        source, run = self._work()
        history = (Run(1, "2000-01-01T00:00:00+00:00", 0.0, run),)
        save_project(Project(source, history, {"clusters": 1}), self._folder / PROJECT)

    def open(self) -> None:
        from ushapelet_app.project import open_project

        self._project = open_project(self._folder / PROJECT)

    def assign(self) -> None:
        self._project.assign(self._folder / SECOND)

    def _work(self) -> tuple[Any, Any]:
        from ushapelet_app.export.bundle import ClusterRun
        from ushapelet_app.state.settings import ClusterSettings
        from ushapelet_app.work.sources import Source

        settings = ClusterSettings().arguments()
        return Source("series", self.data("load"), ""), ClusterRun(settings, self._clusters)


def main(folder: str, launched: str, _: str, *features: str) -> None:
    import_module("ushapelet.io")
    script, costs = (
        Script(Path(folder)),
        {"start-up": (time.time() - float(launched), peak_memory())},
    )
    for name in features:
        if name == "learn" or name in STUDIES:
            script.data(name)
        forget_peak()
        call = partial(script.study, name) if name in STUDIES else getattr(script, name)
        costs[name] = timed(call)[0], peak_memory()
    print(json.dumps(costs))


if __name__ == "__main__":
    main(*sys.argv[1:])
