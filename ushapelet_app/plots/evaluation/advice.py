"""The figures of the advice and of the data's structure."""

from collections.abc import Iterator
from functools import partial

import holoviews as hv
import numpy as np

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet_app.plots.evaluation.parts import Figure, colours, curves, named_ticks, spans, ticks
from ushapelet_app.plots.look import Look

_AXES = {"length": "Kernel length (samples)", "n_kernels": "Number of kernels"}


def sweeps(result: StudyResult, look: Look) -> Iterator[Figure]:
    key, sweep = colours(result.tables["summary"]["Method"], look), partial(_sweep, result, look)
    yield Figure(
        "quality-by-length",
        "Length and number",
        "Quality against length",
        "The ring marks the recommendation.",
        key,
        partial(sweep, "lengths", "length", "explained", "Variance explained (%)"),
    )
    yield Figure(
        "quality-by-number",
        "Length and number",
        "Quality against number",
        "Each method is at its own best length.",
        key,
        partial(sweep, "numbers", "n_kernels", "explained", "Variance explained (%)"),
    )
    yield Figure(
        "activity",
        "Activity and evenness",
        "Activity against number",
        "A kernel is active if unseen data uses it over a tenth as often as the median one.",
        key,
        partial(sweep, "numbers", "n_kernels", "activity", "Active kernels (%)"),
    )
    yield Figure(
        "variation",
        "Activity and evenness",
        "How evenly the kernels fit",
        "The variation, from stretch to stretch, of the best correlation. Lower is more even.",
        {},
        partial(_variation, result, look),
    )


def structure(result: StudyResult, look: Look) -> Iterator[Figure]:
    key = {"Your data": look.palette.near, "White noise": look.palette.shapelet}
    about = "Each measure on a scale from −1 to 1."
    if len(result.tables["series"]) > 1:
        about += " A line spans the middle 80% of the series."
    yield Figure("structure", "", "Structure", about, key, partial(_degrees, result, look))


def _sweep(result: StudyResult, look: Look, table: str, x: str, y: str, label: str) -> hv.Overlay:
    rows, settings = result.tables[table], result.settings
    chosen = rows[(rows["method"] == METHOD_NAMES[settings["method"]]) & (rows[x] == settings[x])]
    ring = look.rings(chosen[x], 100 * chosen[y], look.palette.ink, 16)
    layers = [*curves(rows, x, y, look, 100), ring]
    return look.figure(layers, _AXES[x], label, logx=True, xticks=ticks(rows[x]))


def _variation(result: StudyResult, look: Look) -> hv.Overlay:
    summary = result.tables["summary"]
    values, key = summary["Coefficient of variation"], colours(summary["Method"], look)
    bars: list[hv.Element] = [
        look.boxes((0, -row - 0.3, value, -row + 0.3), colour, 0.85)
        for row, (value, colour) in enumerate(zip(values, key.values(), strict=True))
        if not np.isnan(value)
    ]
    # With no bar and no word, it would read as 0, which is the best.
    if len(rows := -np.flatnonzero(values.isna())):
        texts = ["Not measured"] * len(rows)
        bars.append(look.words(np.zeros(len(rows)), rows, texts, look.palette.ink, "left"))
    return look.figure(
        bars, "Coefficient of variation", "Method", yticks=named_ticks(list(key), look)
    )


def _degrees(result: StudyResult, look: Look) -> hv.Overlay:
    from ushapelet.evaluation.structural import MEASURES, degree

    summary, palette = result.tables["summary"], look.palette
    rows, series = -np.arange(len(summary)), degree(result.tables["series"][list(MEASURES)])
    noise = degree(summary["White noise"].set_axis(list(MEASURES))).to_numpy()
    layers = [
        look.boxes((0, rows - 0.3, summary["Degree"], rows + 0.3), palette.near, 0.8, "Your data"),
        spans(series.quantile(0.1), series.quantile(0.9), rows, palette.ink, look),
        look.dots({"x": noise, "y": rows}, palette.shapelet, 8, 1, legend="White noise"),
    ]
    return look.figure(layers, "Degree", "Measure", yticks=named_ticks(summary["Measure"], look))
