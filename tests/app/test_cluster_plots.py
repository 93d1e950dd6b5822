import inspect
import pkgutil
from dataclasses import replace
from importlib import import_module

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

import ushapelet
from rendering import render
from ushapelet import Dataset, TimeBase, prepare
from ushapelet.clustering import edits
from ushapelet.clustering.measures import Condition, Level
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.workers import drain
from ushapelet_app.plots import clusters
from ushapelet_app.plots.axes import TimeAxis
from ushapelet_app.plots.clusters.decisions import agreement_plot, splits_plot, threshold_plot
from ushapelet_app.plots.clusters.members import (
    _part_edges,
    aligned_plot,
    measure_plot,
    member_plot,
    members_plot,
    reason_plot,
)
from ushapelet_app.plots.clusters.overview import MAP_DOTS, map_plot, timeline_plot
from ushapelet_app.plots.look import KEY, SCREEN

# Each plot, and its arguments from (data, result, the first explanation).
PLOTS = {
    members_plot: lambda d, r, e: (d, r.labels, 0, e),
    aligned_plot: lambda d, r, e: (d, r.labels, 0, e.shapelet),
    reason_plot: lambda d, r, e: (d, r.labels, e),
    measure_plot: lambda d, r, e: (d, r.labels, 0, Condition(Level(1, 1, 5), 0.4)),
    member_plot: lambda d, r, e: (d, r.labels, 3, 1, (5, 10)),
    map_plot: lambda d, r, e: (d, r, 3, (0, 0, 1, 1)),
    timeline_plot: lambda d, r, e: (d, r),
    threshold_plot: lambda d, r, e: (d, r, e.shapelet, e.threshold, 3),
    splits_plot: lambda d, r, e: (d, r),
    agreement_plot: lambda d, r, e: (replace(r, agreement={2: 0.9, 3: 0.7, 5: 0.4}),),
}


@pytest.fixture(scope="module")
def case():
    """Thirty gappy two-channel days of two kinds, and a name that looks like mathematics."""
    values = np.random.default_rng(0).normal(size=(30, 48, 2)) / 10
    values[::2, 10:30, 1] += np.sin(np.linspace(0, 6, 20))
    values[1::2, 10:30, 1] += np.arange(20) % 7
    values[7, 40:43] = np.nan
    start = pd.Series([pd.Timestamp("2024-03-01", tz="Europe/Amsterdam")])
    recording = Dataset.from_series(
        [values.reshape(-1, 2)], time=TimeBase(1800), columns={"start": start}
    )
    data = prepare.CutWindows(48).apply(recording)
    result = drain(ushapelet.cluster(data, 2, "split", 20))
    result = replace(result, model=replace(result.model, names=(r"$\frac a$", "<b>x</b>")))
    return data, result, result.explanations[0]


def test_every_plot_is_listed_here():
    found = {
        function
        for module in pkgutil.iter_modules(clusters.__path__, f"{clusters.__name__}.")
        for name, function in inspect.getmembers(import_module(module.name), inspect.isfunction)
        if name.endswith("_plot")
    }
    assert found == set(PLOTS)


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.__name__)
def test_every_plot_renders_with_data_and_labelled_axes(plot, backend, case):
    marks, *labels = render(plot(*PLOTS[plot](*case)), backend)
    assert marks > 5
    assert {"", None, "x", "y"}.isdisjoint(labels)


def test_a_level_is_shaded_over_its_hours_at_its_threshold(case):
    data, result, found = case
    level = replace(found, conditions=(Condition(Level(1, 1, 5), 0.4, True),), shapelets=(None,))
    plot = members_plot(data, result.labels, 0, level)
    band, line = plot.Rectangles.I, plot.values()[-1]
    assert (band["x"].tolist(), band["right"].tolist()) == ([1], [5])
    assert line["y"][:2].tolist() == [0.4, 0.4]


def test_a_reason_that_is_no_shape_is_drawn_as_its_values(case):
    data, result, found = case
    level = replace(found, conditions=(Condition(Level(1, 0, 24), 0.4),), shapelets=(None,))
    own, others, threshold = reason_plot(data, result.labels, level)
    means = np.array([np.nanmean(series[:, 1]) for series in data.series])
    np.testing.assert_allclose(own["y"], means[result.labels == 0], atol=0.1)
    np.testing.assert_allclose(others["y"], means[result.labels != 0], atol=0.1)
    assert threshold["y"].tolist() == [0.4, 0.4]


def test_a_cluster_keeps_its_colour_when_a_merge_renumbers_it(case):
    data, result, _ = case

    def colour(result, series):
        dots = map_plot(data, result).Points.values()[0]
        return dots["colour"][dots[KEY] == series].item()

    three = edits.add_cluster(result, data, 4, 0, 8, threshold=0.001)
    merged = edits.merge(three, data, [0, 1])
    assert merged.labels[4] == 1
    assert colour(merged, 4) == colour(three, 4) == SCREEN.palette.group(2)
    again = edits.add_cluster(merged, data, 5, 0, 8, threshold=0.001)
    assert colour(again, 5) == SCREEN.palette.group(1)


def test_a_cluster_that_lost_all_its_series_is_still_drawn(case):
    data, _, found = case
    elsewhere = np.ones(len(data), int)
    for plot in (
        members_plot(data, elsewhere, 0, found),
        aligned_plot(data, elsewhere, 0, found.shapelet),
    ):
        assert len(plot.Curve.Its_series) == 0
        assert hv.render(plot, backend="bokeh").xaxis.axis_label == "Time (h)"


def test_each_split_shows_only_the_series_that_were_left(case):
    data, result, _ = case
    dots = splits_plot(data, result).Points.values()[0]
    assert set(dots[KEY][dots["y"] > 0]) == set(range(30))
    assert set(dots[KEY][dots["y"] < 0]) == set(np.flatnonzero(result.labels == 1))


def test_the_timeline_is_in_local_time_and_in_the_clusters_colours(case):
    data, result, _ = case
    bars = timeline_plot(data, result).Rectangles.I.dframe().set_index(KEY).sort_index()
    assert pd.Timestamp(bars["x"][1], unit="ms") == pd.Timestamp("2024-03-02")
    assert bars["colour"].tolist() == [SCREEN.palette.group(label) for label in result.labels]


def test_three_series_among_100000_stay_on_the_map_and_the_timeline():
    data = prepare.CutWindows(8).apply(Dataset.from_series([np.arange(800_000.0)]))
    labels = np.arange(len(data)) % 59 - 1
    labels[[5, 50_001, 99_998]] = 58
    places = np.random.default_rng(0).normal(size=(len(data), 2))
    result = ClusterSnapshot(labels, "", 1, confidence=np.ones(len(data)), places=places)
    dots, bars = map_plot(data, result).Points.values()[0], timeline_plot(data, result).Rectangles.I
    assert len(dots) < 1.3 * MAP_DOTS
    assert len(bars) < 7000
    assert {5, 50_001, 99_998} <= set(dots[KEY]) & set(bars[KEY])
    assert set(dots["colour"][labels[dots[KEY]] < 0]) == {SCREEN.palette.far}
    zoomed = timeline_plot(data, result, zoom=(8000, 8800)).Rectangles.I
    assert set(range(1001, 1100)) <= set(zoomed[KEY])


def test_a_levels_band_follows_uneven_time():
    data = Dataset.from_series(np.zeros((2, 25)), time=TimeBase(1))
    axis = TimeAxis(replace(data, stamps=np.tile(np.arange(25.0) ** 2, 2)), "s", 1)
    assert _part_edges(axis, np.arange(2)).tolist() == [part**2 for part in range(25)]
