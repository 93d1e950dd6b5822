"""The figures of a report, from the plot functions of the pages."""

from collections.abc import Iterator

import numpy as np

from ushapelet import prepare
from ushapelet.dataset import Dataset
from ushapelet.evaluation import StudyResult
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.export.drawing import Drawing, Plate
from ushapelet_app.plots.axes import label_codes, shorten
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.orderline import orderline_plot
from ushapelet_app.plots.recording import excerpt_of, recording_plot
from ushapelet_app.plots.series import OVERVIEW_LINES, overview_plot, series_plot
from ushapelet_app.plots.shapes import matches_plot
from ushapelet_app.plots.survey import candidate_map, gap_histogram, rand_index_plot

Plates = Iterator[Plate]

MOST_GROUPS = 12
_TO_A_PLATE = 4


def plates_of(bundle: Bundle) -> dict[str, list[Plate]]:
    """By section: "data", an analysis, or a study's name."""
    data = bundle.data
    sections = {"data": _data(data)}
    if bundle.clusters:
        sections["clusters"] = _clusters(data, bundle.clusters)
    if bundle.search:
        sections["search"] = _search(data, bundle.search)
    if bundle.kernels:
        sections["kernels"] = _kernels(data, bundle.kernels)
    sections |= {study.study: _study(study) for study in bundle.studies}
    return {name: list(plates) for name, plates in sections.items()}


def _data(data: Dataset) -> Plates:
    channel = f", in {data.channels[0]}" * (len(data.channels) > 1)
    if prepare.is_recording(data):
        caption = f"Recording {data.ids[0]}{channel}."
        yield Plate.of("data", caption, recording_plot(excerpt_of(data, 0)))
    else:
        some = "A selection of the series" if len(data) > OVERVIEW_LINES else "The series"
        labelled = 0 < len(label_codes(data)[1]) <= len(SCREEN.palette.groups)
        yield Plate.of(
            "data", f"{some}{channel}{', coloured by label' * labelled}.", overview_plot(data)
        )


def _search(data: Dataset, run: SearchRun) -> Plates:
    for kind, shapelet in ("best", run.result.best), ("chosen", run.chosen):
        if shapelet is None:
            continue
        yield Plate.of(
            f"search-{kind}",
            f"The {kind} u-shapelet, in series {data.ids[shapelet.series]}.",
            series_plot(data, shapelet.series, shapelet.channel, shapelet),
        )
        yield Plate.of(
            f"search-{kind}-orderline",
            f"Orderline of the {kind} u-shapelet. Each dot is a series, and each band a side’s "
            "mean ± standard deviation. The gap lies between the bands.",
            orderline_plot(data, shapelet),
        )
        yield Plate.of(
            f"search-{kind}-matches",
            f"The {kind} u-shapelet over the closest stretches of some near and far series, with "
            "level and scale removed.",
            matches_plot(data, shapelet),
        )
    survey = run.survey
    if survey and not np.isnan(survey.gap).all():
        caption = "A sample of the candidates, by the number of series that share their SAX word."
        yield Plate.of("search-candidates", caption, candidate_map(data, survey))
        caption = "The gaps of random candidates. Ticks mark those that split as the best does."
        yield Plate.of("search-gaps", caption, gap_histogram(survey))
        if not np.isnan(survey.rand_index).all():
            caption = "How well each candidate’s split agrees with a label, against its gap."
            yield Plate.of("search-rand-index", caption, rand_index_plot(survey))


def _clusters(data: Dataset, run: ClusterRun) -> Plates:
    from ushapelet_app.plots.clusters.decisions import agreement_plot, splits_plot
    from ushapelet_app.plots.clusters.overview import map_plot, timeline_plot

    result = run.result
    if not result.n_clusters:
        return
    yield from _cards(data, run)
    if result.places is not None and np.ptp(result.places, axis=0).any():
        caption = "A map of the series, on which similar ones lie together."
        yield Plate.of("clusters-map", caption, map_plot(data, result))
    if prepare.is_cut(data):
        several = "source" in data.table and data.table["source"].nunique() > 1
        caption = f"When each cluster occurs in the {'first ' * several}recording."
        yield Plate.of("clusters-timeline", caption, timeline_plot(data, result, ruled=False))
    if len(result.agreement) > 1:
        caption = "How well the views of the data agree on each number of clusters."
        yield Plate.of("clusters-agreement", caption, agreement_plot(result))
    if result.splits:
        caption = "Each split took the series near its u-shapelet (shaded), and passed on the rest."
        yield Plate.of("clusters-splits", caption, splits_plot(data, result))


def _cards(data: Dataset, run: ClusterRun) -> Plates:
    from ushapelet_app.plots.clusters.marks import group_names, groups_of, look_of
    from ushapelet_app.plots.clusters.members import members_plot, reason_plot

    result = run.result
    labels, look, names = result.labels, look_of(result), group_names(result)
    groups = [group for group in groups_of(result) if group in labels]
    caption = (
        "For each cluster: some of its series, bold or shaded where its reason applies; and its "
        "u-shapelet (thick) over their closest stretches, or the value that sets it apart. Other "
        "series are grey, and thresholds dashed."
    )
    if len(groups) > MOST_GROUPS:
        caption += f" The first {MOST_GROUPS} of {len(groups)} groups are drawn."
    for number, first in enumerate(range(0, min(len(groups), MOST_GROUPS), _TO_A_PLATE), 1):
        rows = []
        for group in groups[first : first + _TO_A_PLATE]:
            found = result.explanations[group] if group >= 0 else None
            title = f"{shorten(names[group], 40)} (n = {np.count_nonzero(labels == group):,})"
            row = [Drawing.of(members_plot(data, labels, group, found, look), title)]
            if found and (reason := reason_plot(data, labels, found, look)) is not None:
                row.append(Drawing.of(reason))
            rows.append(tuple(row))
        yield Plate(f"clusters-{number}", caption, tuple(rows))


def _study(result: StudyResult) -> Plates:
    from ushapelet_app.plots.evaluation import figures

    for figure in figures(result):
        caption = f"{figure.title}. {figure.explanation}".strip()
        yield Plate.of(f"{result.study}-{figure.name}", caption, figure.plot)


def _kernels(data: Dataset, run: KernelRun) -> Plates:
    from ushapelet_app.plots.kernels import waveforms
    from ushapelet_app.plots.kernels.timeline import timeline_plot
    from ushapelet_app.work import kernel_views

    result, dictionary = run.result, run.result.dictionary
    order = np.argsort(-result.shares, kind="stable").tolist()
    channel = f", in {data.channels[0]}" * (len(data.channels) > 1)
    overview = (
        Drawing.of(waveforms.kernels_plot(data, dictionary, order, 0)),
        Drawing.of(waveforms.spectra_plot(data, dictionary, order)),
    )
    caption = f"The kernels{channel} and their power spectra, by the variance that they explain."
    yield Plate("kernels", caption, (overview,))
    windows = kernel_views.occurrences(dictionary, data)
    rows = tuple(
        (
            Drawing.of(
                waveforms.aligned_plot(data, result.kernels[k], k, windows[k]),
                f"Kernel {k + 1} ({result.shares[k]:.1%})",
            ),
            Drawing.of(
                waveforms.spectrum_plot(data, dictionary.spectra[k], SCREEN.palette.group(k))
            ),
        )
        for k in order[:_TO_A_PLATE]
    )
    caption = (
        f"The kernels that explain most of the variance{channel}, each over its clearest "
        "occurrences (grey), and its power spectrum with the half-power band shaded."
    )
    yield Plate("kernels-strongest", caption, rows)
    excerpt = kernel_views.excerpt(dictionary, data, 0, frozenset(), None)
    yield Plate.of(
        "kernels-events",
        f"Series {data.ids[excerpt.series]}{channel}: the signal with its reconstruction "
        f"and kernel {order[0] + 1} shaded, the residual, each kernel’s events, and the "
        "spectrogram.",
        timeline_plot(data, excerpt, order, order[0]),
    )
    if len(result.objective) > 1:
        caption = "The cost after each round, as a share of the cost with no kernels."
        caption = f"{caption} {waveforms.objective_note(result)}".strip()
        yield Plate.of("kernels-objective", caption, waveforms.objective_plot(result))
