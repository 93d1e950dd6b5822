"""An analysis's result as plain data, and such data back in its analysis."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ushapelet_app.export.bundle import ClusterRun, KernelRun, SearchRun, Settings
from ushapelet_app.project.contents import Outcome, Run, StudyRun
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.reports import Report

if TYPE_CHECKING:
    from ushapelet_app.state.clusters import Clusters
    from ushapelet_app.state.kernels import Kernels
    from ushapelet_app.state.search import Search

# The analyses that have a page to themselves. The others are the studies.
PAGES = {"search": "Search", "clusters": "Clusters", "kernels": "Kernels"}
_FILES = ("recording", "reference", "table")


def by_name(analyses: Iterable[Analysis]) -> dict[str, Analysis]:
    named: dict[str, Analysis] = {}
    for analysis in analyses:
        named |= getattr(analysis, "studies", {type(analysis).__name__.lower(): analysis})
    return named


def storable(settings: Settings) -> dict[str, Any]:
    """Without a study's further files, which a project neither holds nor may point to."""
    return {name: value for name, value in settings.items() if name not in _FILES}


def outcome_of(name: str, analysis: Analysis) -> Any:
    """The `Outcome` so far; None if there is none."""
    readers: dict[str, Any] = {"search": _search, "clusters": _clusters, "kernels": _kernels}
    return readers.get(name, _study)(analysis)


def restore(analysis: Any, run: Run, has_second_file: bool) -> None:
    """Without the second file of that time, its assignment is left to be worked out anew."""
    outcome: Outcome = run.outcome
    settings, report = storable(run.settings), run.result
    if isinstance(outcome, KernelRun):
        settings["origin"] = "signal" if settings.pop("init", None) is None else "shapelets"
    elif isinstance(outcome, ClusterRun):
        from ushapelet_app.state.clusters import scored

        report = scored(analysis.data, run.result)
    analysis.restore(settings, report, run.result.done, run.seconds)
    if isinstance(outcome, SearchRun):
        _restore_search(analysis, outcome, run)
    elif isinstance(outcome, ClusterRun):
        assigned = outcome.assigned if has_second_file else None
        values = outcome.unusual, outcome.stability, outcome.comparison, assigned
        for extra, value in zip(_reports(analysis), values, strict=True):
            if value is not None:
                extra.value, extra.job.status = value, "done"
    elif isinstance(outcome, KernelRun):
        analysis.started_from = run.settings.get("init", ())
        analysis.job.param.trigger("status")  # for what follows the end of learning


def _search(search: "Search") -> SearchRun | None:
    result = search.snapshot
    if result is None or search.job.status == "running" or not (result.best or result.done):
        return None
    chosen = None if search.origin == "best" else search.shown
    survey = search.survey if search.surveying.status == "done" else None
    return SearchRun(search.ran_with, result, chosen, survey)


def _restore_search(search: "Search", outcome: SearchRun, run: Run) -> None:
    search.history = list(run.leaders)
    if chosen := outcome.chosen:
        search.choose(chosen)
        if all(chosen.candidate != listed.candidate for listed in search.ranking):
            search.origin = "brushed"
    if outcome.survey:
        search.survey, search.surveying.status = outcome.survey, "done"
    else:
        search.job.param.trigger("status")  # which starts the survey


def _clusters(clusters: "Clusters") -> ClusterRun | None:
    if clusters.result is None:
        return None
    extras = (one.value if one.job.status == "done" else None for one in _reports(clusters))
    return ClusterRun(clusters.began_with, clusters.result, *extras)


def _reports(clusters: "Clusters") -> tuple[Report, ...]:
    return clusters.unusual, clusters.stability, clusters.comparison, clusters.assignment


def _kernels(kernels: "Kernels") -> KernelRun | None:
    if kernels.result is None:
        return None
    settings = dict(kernels.ran_with)
    if settings.pop("origin") == "shapelets":
        settings["init"] = list(kernels.started_from)
    return KernelRun(settings, kernels.result)


def _study(study: Analysis) -> StudyRun | None:
    result = study.snapshot
    return StudyRun(storable(study.ran_with), result) if result and result.done else None
