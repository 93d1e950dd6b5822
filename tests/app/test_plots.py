import inspect
import pkgutil
from collections import deque
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import ushapelet
from rendering import render
from ushapelet import Dataset, TimeBase, samples
from ushapelet_app import plots
from ushapelet_app.plots import orderline, series
from ushapelet_app.plots.axes import TimeAxis, brief, label_codes
from ushapelet_app.plots.look import KEY
from ushapelet_app.plots.orderline import orderline_plot
from ushapelet_app.plots.progress import progress_plot
from ushapelet_app.plots.recording import Clock, excerpt_of, recording_plot
from ushapelet_app.plots.series import overview_plot, series_plot
from ushapelet_app.plots.shapes import matches_plot, sax_plot
from ushapelet_app.plots.survey import candidate_map, gap_histogram, rand_index_plot

# Each plot, and its arguments from (data, shapelet, survey).
PLOTS = {
    series_plot: lambda d, s, v: (d, s.series, s.channel, s),
    recording_plot: lambda d, s, v: (
        excerpt_of(d, 0, 1, cut=ushapelet.prepare.CutWindows(9).apply(d)),
    ),
    overview_plot: lambda d, s, v: (d, s.channel),
    orderline_plot: lambda d, s, v: (d, s, s.series),
    matches_plot: lambda d, s, v: (d, s),
    sax_plot: lambda d, s, v: (d, s, str(v.words[0])),
    progress_plot: lambda d, s, v: ([(0.1, 0.2, 20), (0.4, s.gap, s.length)], 1.0),
    candidate_map: lambda d, s, v: (d, v, 0),
    gap_histogram: lambda d, s, v: (v,),
    rand_index_plot: lambda d, s, v: (v,),
}


@pytest.fixture(scope="module")
def case():
    """Ragged, gappy, two-channel series with a time base, and names that look like markup."""
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=(rng.integers(60, 90), 2)) for _ in range(24)]
    for array in arrays[:12]:
        array[10:30, 1] += 9 * np.sin(np.linspace(0, 6, 20))
    arrays[20][40:43] = np.nan
    arrays[23] = arrays[23][:8]
    data = Dataset.from_series(
        arrays,
        ids=[f"<b>{number}</b>" for number in range(24)],
        labels=[r"$\frac a$"] * 12 + ["=1+2"] * 11 + [None],
        channels=["first", r"$\frac b$ {x}"],
        units=["", "mV"],
        time=TimeBase(0.002),
    )
    shapelet = ushapelet.score(data, 0, 10, 20, 1)
    return data, shapelet, deque(ushapelet.survey(data, shapelet), 1)[0]


def test_every_plot_is_listed_here():
    modules = [
        import_module(f"{plots.__name__}.{m.name}")
        for m in pkgutil.iter_modules(plots.__path__)
        if not m.ispkg
    ]
    found = {
        function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if "look" in inspect.signature(function).parameters and not name.startswith("_")
    }
    assert found == set(PLOTS)


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.__name__)
def test_every_plot_renders_with_data_and_labelled_axes(plot, backend, case):
    marks, x, y = render(plot(*PLOTS[plot](*case)), backend)
    assert marks > 2
    assert {x, y}.isdisjoint({"", None, "x", "y"})


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_plots_render_without_a_cut_a_match_or_labels(backend, case):
    data, shapelet, _ = case
    data = replace(data, table=data.table[["id"]])
    uncut = replace(shapelet, cut=None)
    for plot in (
        orderline_plot(data, uncut, 23),
        matches_plot(data, uncut),
        series_plot(data, 23, 1, shapelet),
        overview_plot(data),
    ):
        assert render(plot, backend)[0] > 2


def test_the_highlight_is_the_shapelet_in_the_datas_own_units(case):
    data, shapelet, _ = case
    plot = series_plot(data, 0, 1, shapelet)
    highlight = plot.values()[-1]
    np.testing.assert_allclose(highlight["x"][:-1], 2 * np.arange(10, 30))
    np.testing.assert_array_equal(highlight["y"][:-1], shapelet.values)
    assert render(plot, "bokeh")[1:] == ("Time (ms)", r"$\frac b$ {x} (mV)")


def test_the_orderline_has_each_series_distance_and_the_gap(case):
    data, shapelet, _ = case
    plot = orderline_plot(data, shapelet)
    dots = plot.Points.values()[0]
    assert dots[KEY].tolist() == list(range(23))
    np.testing.assert_array_equal(dots["x"], shapelet.orderline[:23])
    near, far = plot.Rectangles.values()
    room = far["x"][0] - near["right"][0]
    assert room == pytest.approx(shapelet.gap)


def test_many_series_are_thinned_but_keep_their_extremes_and_the_selected():
    data = Dataset.from_series(np.random.default_rng(0).normal(size=(5000, 12)))
    shapelet = ushapelet.score(data, 3, 0, 8)
    dots = orderline_plot(data, shapelet, selected=4321).Points.values()[0]
    assert len(dots) <= orderline.DOTS + 1
    assert {3, 4321, shapelet.orderline.argmax()} <= set(dots[KEY])


def test_a_long_series_keeps_its_spike_and_gap_and_is_exact_within_the_zoom():
    values = np.random.default_rng(0).normal(size=300_000)
    values[123_457], values[200_000] = 99, np.nan
    line = series_plot(Dataset.from_series([values]), 0, zoom=(5000, 5500)).Curve.values()[0]
    assert len(line) < 2 * series.DETAIL
    assert np.nanmax(line["y"]) == 99
    assert np.isnan(line["y"]).any()
    assert set(range(5000, 5501)) <= set(line["x"])


def test_a_brush_finds_its_samples_on_uneven_time():
    even = Dataset.from_series([np.arange(5.0)], time=TimeBase(1))
    uneven = replace(even, stamps=np.array([0, 1, 2, 10, 11.0]))
    assert TimeAxis.of(even).between(0, 0.5, 3.5) == (1, 3)
    assert TimeAxis.of(uneven).between(0, 0.5, 3.5) == (1, 2)
    assert TimeAxis.of(even).between(0, -9, 99) == (0, 5)


def test_a_brief_number_has_no_needless_exponent():
    values = [1141.7, -999.7, 939.2, 0.84512, -0.0, 2e-9]
    assert list(map(brief, values)) == ["1,142", "-1,000", "939", "0.845", "0", "2e-09"]


@pytest.mark.parametrize(
    ("sample", "label", "sample_72"),
    [("power_demand", "Time (days)", 3), ("ecg", "Time (s)", 0.2)],
)
def test_a_long_recording_has_a_unit_that_suits_a_close_up(sample, label, sample_72):
    clock = Clock(samples.load(sample), 0)
    assert (clock.label, clock.at(np.array([72]))[0]) == (label, pytest.approx(sample_72))


def test_no_label_is_no_class():
    codes, names = label_codes(
        Dataset.from_series(np.eye(4), labels=["b", "(no label)", "a", None])
    )
    assert (codes.tolist(), names) == ([1, -1, 0, -1], ["a", "b"])
