import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import ushapelet
from planted import planted
from rendering import render
from ushapelet import Dataset, TimeBase
from ushapelet_app.plots.kernels import timeline, waveforms
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.state.outcomes import outcome_of
from ushapelet_app.state.search import Search


@pytest.fixture
def kernels():
    """Ragged, gappy, two-channel series, with a unit that looks like markup."""
    signal, _ = planted(0, size=9000, count=2, length=32, cover=0.3)
    signal[500:520] = np.nan
    series = np.split(np.column_stack([signal, -2 * signal]), [3000, 3001, 5000, 7000])
    data = Dataset.from_series(series, units=["", r"$\frac a$"], time=TimeBase(0.002))
    kernels = Kernels(data, Search(data))
    kernels.settings.param.update(n_kernels=2, length="32")
    return kernels


@pytest.fixture
def settle(kernels, until):
    def wait():
        jobs = kernels.jobs
        until(lambda: all(j.status != "running" for j in jobs), lambda: [j.poll() for j in jobs])
        assert [job.error for job in jobs if job.error] == []

    return wait


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_every_plot_renders_with_labelled_axes(kernels, settle, backend):
    kernels.start()
    settle()
    data, result, look, first = kernels.data, kernels.result, SCREEN, kernels.excerpt
    kernels.part = 1  # a single sample
    settle()
    for plot in (
        timeline.timeline_plot(data, first, [1, 0], 0, 1, (400, 900), look),
        timeline.timeline_plot(data, kernels.excerpt, [1, 0], 0, look=look),
        waveforms.aligned_plot(data, result.kernels[0], 0, kernels.occurrences[0], 1, look),
        waveforms.spectrum_plot(data, result.dictionary.spectra[0], "#123456", look),
        timeline.timeline_plot(data, first, [1, 0], 0, 0, (2990, 3000), look, first.close_up(0)),
        waveforms.aligned_plot(data, result.kernels[0], 0, kernels.occurrences[0][:0], 1, look),
        waveforms.kernels_plot(data, result.dictionary, [1, 0], 1, look),
        waveforms.spectra_plot(data, result.dictionary, [1, 0], look),
        waveforms.objective_plot(result, look),
        waveforms.methods_plot({"NMF": np.array(result.kernels)}, 1, look),
    ):
        labels = set(render(plot, backend)[1:])
        assert labels.isdisjoint({"", None, "x", "y"})


def test_occurrences_lie_on_their_kernel_and_switching_off_removes_it(kernels, settle):
    kernels.start()
    settle()
    for kernel, windows in zip(kernels.result.kernels, kernels.occurrences, strict=True):
        np.testing.assert_allclose(np.nanmedian(windows, axis=0), kernel, atol=0.04)
    assert np.nanstd(kernels.excerpt.rebuilt[:, 0]) > 0.05
    kernels.switch(0)
    kernels.switch(1)
    settle()
    assert np.nanstd(kernels.excerpt.rebuilt[:, 0]) < 1e-9


def test_a_stopped_run_can_be_inspected_and_new_data_clears_it(kernels, settle, until):
    kernels.start()
    until(lambda: kernels.snapshot, kernels.job.poll)
    kernels.job.pause()
    kernels.job.stop()
    settle()
    assert kernels.excerpt.dictionary is kernels.snapshot.dictionary
    kernels.reset(Dataset.from_series([np.arange(50.0)]))
    assert (kernels.result, kernels.excerpt, kernels.scored) == (None, None, None)


def test_every_method_is_compared_on_the_data_at_the_settings(kernels, settle):
    kernels.compare()
    settle()
    found = [*kernels.comparison.invariant.values(), *kernels.comparison.sliding.values()]
    assert [one.shape for one in found] == [(2, 32, 2)] * 8


def test_the_spectrogram_puts_a_tone_on_its_row():
    picture = timeline.spectrogram(np.sin(2 * np.pi * 0.13 * np.arange(5000)), 500, 4000, 256)
    assert set(picture.argmax(axis=0)) == {int(len(picture) * np.sqrt(0.13 / 0.5))}


def test_start_up_imports_nothing_of_kernels():
    code = "import sys, ushapelet_app.cli, ushapelet_app.frame; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in modules if name.startswith("ushapelet") and "kernel" in name] == []


def test_the_result_remembers_the_u_shapelets_that_it_began_with(kernels, settle):
    began = [ushapelet.score(kernels.data, 0, start, 32) for start in (40, 900)]
    kernels.search = SimpleNamespace(ranking=began)
    kernels.start_from_shapelets()
    settle()
    kernels.search.ranking = []
    assert outcome_of("kernels", kernels).settings["init"] == began


def test_the_objective_says_where_kernels_were_dropped(kernels, settle):
    kernels.start()
    settle()
    steady = replace(kernels.result, objective=(0.9, 0.5, 0.6, 0.4, 0.4, 0.4001, 0.39))
    assert waveforms.objective_note(steady) == ""
    pruned = replace(steady, objective=(0.9, 0.5, 0.6, 0.4, 0.45, 0.44, 0.44))
    assert waveforms.objective_note(pruned).startswith("It rises in round 4, where the kernels")
    solid, dashed, _ = waveforms.objective_plot(pruned)
    np.testing.assert_array_equal(solid["x"], [0, 1, 2, 3, np.nan, 4, 5, 6, np.nan])
    assert dashed["y"].tolist() == [0.4, 0.45]
    assert waveforms.objective_note(replace(pruned, stage="reseeding")) == ""


@pytest.mark.parametrize(
    ("step", "axis"),
    [(1e-4, ("Hz", 1)), (2, ("Hz", 1)), (3, ("per min", 60)), (86_400, ("per day", 86_400))],
)
def test_frequencies_have_a_unit_at_any_spacing(step, axis):
    assert waveforms.FrequencyAxis.of(Dataset.from_series(np.eye(2), time=TimeBase(step))) == axis
