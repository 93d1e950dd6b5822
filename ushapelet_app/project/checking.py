"""Whether a project's parts fit each other. The compiled loops trust every position."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet_app.project.contents import Project, Run
from ushapelet_app.project.values import require
from ushapelet_app.work.sources import Source

_SEARCH = {"length", "strategy", "effort", "balance", "random_state"}
_SETTINGS = {
    "search": _SEARCH,
    "clusters": _SEARCH | {"n_clusters", "method", "matters"},
    "kernels": {"method", "n_kernels", "length", "sparsity", "random_state"},
}
_EDITS = ("regroup", "add_cluster", "set_threshold", "rename", "merge")


def check_project(project: Project) -> None:
    for source in filter(None, (project.source, project.second)):
        _source(source)
    analyses = {run.number: run.analysis for run in project.history}
    require(len(analyses) == len(project.history), "two runs have one number")
    require(all(analyses.get(n) == name for name, n in project.shown.items()), "a run is missing")
    for run in project.history:
        datetime.fromisoformat(run.finished).astimezone()
        if expected := _SETTINGS.get(run.analysis):
            require(set(run.settings) - {"init"} == expected, "a run has other settings")
        checks = {"search": _search, "clusters": _clusters, "kernels": _kernels}
        checks.get(run.analysis, _study)(project.data, run)


def _source(source: Source) -> None:
    for data in (source.data, *source.earlier, *([source.reading.data] if source.reading else [])):
        _dataset(data)


def _dataset(data: Dataset) -> None:
    rows, width = data.values.shape
    require(data.values.dtype in (np.float32, np.float64), "the samples are of another type")
    require(len(data) == len(data.lengths) == len(data.table) > 0, "series are missing")
    require(len(data.channels) == len(data.units) == width > 0, "channels are missing")
    require(
        _within(data.starts, rows + 1) and _within(data.lengths, rows - data.starts + 1),
        "a series lies outside the samples",
    )
    require(all(isinstance(name, str) for name in data.ids), "a series has no name")
    require(data.time is None or 0 < data.time.step < np.inf, "the samples have no spacing")
    require(data.stamps is None or len(data.stamps) == rows, "sample times are missing")
    if data.events is not None:
        require({"sample", "symbol"} < set(data.events), "the annotations are incomplete")
        require(_within(data.events["series"], len(data)), "an annotation has no series")
    ushapelet.prepare.as_steps(data.recipe)


def _search(data: Dataset, run: Run) -> None:
    outcome: Any = run.outcome
    result, survey = run.result, outcome.survey
    require(result.lengths, "a search has no lengths")
    _shapelets(data, [result.best, outcome.chosen, *result.runners_up, *result.by_length])
    if survey:
        columns = [one for one in vars(survey).values() if isinstance(one, np.ndarray)]
        _each(len(survey.series), *columns)
        _stretch(data, survey)


def _clusters(data: Dataset, run: Run) -> None:
    outcome: Any = run.outcome
    result = run.result
    while result is not None:
        model = result.model
        _labels(data, result)
        _each(len(data), *result.classes, *result.measured)
        _each(len(model.rules), result.measured)
        _each(len(model.names), result.explanations)
        require(_within(result.classes.labels + 1, len(model.targets)), "a class is unknown")
        require(bool(model.edits) == (result.previous is not None), "an edit is missing")
        for found in (*result.explanations, *result.splits):
            _each(len(data), found.selected)
            _each(len(found.conditions), found.shapelets)
            _shapelets(data, [found.shapelet, *found.shapelets])
        result = result.previous
    for oddity in outcome.unusual.ranked if outcome.unusual else ():
        require(_within(oddity.series, len(data)), "an unusual series is not in the data")
    if outcome.comparison:
        _each(len(data), *outcome.comparison.labels.values())
    if outcome.assigned:
        _dataset(outcome.assigned[0])
        _labels(*outcome.assigned)


def _labels(data: Dataset, result: Any) -> None:
    model = result.model
    _each(len(data), result.labels, result.confidence, result.places)
    _each(2, result.places.T)
    _each(len(data.channels), model.channels)
    _each(1 + (model.assigner.classes if model.assigner else 0), model.targets)
    clusters = [*np.unique(result.labels), *model.targets, *(one.cluster for one in model.rules)]
    require(_within(np.add(clusters, 1), len(model.names) + 1), "a cluster has no name")
    require(all(name in _EDITS for name, _ in model.edits), "an edit is unknown")
    ushapelet.prepare.as_steps(model.recipe)


def _kernels(data: Dataset, run: Run) -> None:
    dictionary, width = run.result.dictionary, len(data.channels)
    _shapelets(data, run.settings.get("init", ()))
    _each(len(dictionary), run.result.uses, run.result.shares)
    _each(width, dictionary.scales)
    require(len(dictionary.background) in (width, 2 * width), "a kernel has other channels")
    for kernel in dictionary.kernels:
        require(kernel.size == len(kernel) * width > 0, "a kernel has other channels")


def _study(_: Dataset, run: Run) -> None:
    from ushapelet.evaluation.results import QUESTIONS

    require(run.analysis in QUESTIONS and "summary" in run.result.tables, "a study is unknown")


def _shapelets(data: Dataset, shapelets: Iterable[Any]) -> None:
    for shapelet in filter(None, shapelets):
        _stretch(data, shapelet)
        _each(shapelet.length, shapelet.values)
        _each(len(data), shapelet.orderline, shapelet.positions)


def _stretch(data: Dataset, where: Any) -> None:
    require(
        _within(where.series, len(data))
        and _within(where.channel, len(data.channels))
        and where.length > 0
        and _within(where.start, data.lengths[where.series] - where.length + 1),
        "a u-shapelet lies outside its series",
    )


def _within(values: Any, limit: Any) -> bool:
    return bool(np.all((values >= 0) & (values < limit)))


def _each(count: int, *lists: Any) -> None:
    require(all(len(one) == count for one in lists), "a result does not fit its data")
