from dataclasses import replace

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

from ushapelet import Dataset, TimeBase, prepare, samples
from ushapelet_app.export.drawing import Drawing
from ushapelet_app.pages.data.corrections import correction_fields
from ushapelet_app.pages.data.form import StepForm
from ushapelet_app.plots.recording import Clock, excerpt_of, recording_plot
from ushapelet_app.state.browsing import Browsing
from ushapelet_app.state.preparing import Entry, Preparing
from ushapelet_app.work.sources import Request, Source, from_sample


@pytest.fixture
def preparing(workspace):
    return Preparing(workspace)


@pytest.fixture
def table(tmp_path):
    rows = "".join(f"{t / 10},{np.sin(t):.3f},{np.cos(t):.3f}\n" for t in range(40))
    (tmp_path / "two.csv").write_text(f"time,left,right\n{rows}")
    return Request((tmp_path / "two.csv",))


def test_a_recording_changes_only_when_its_proposal_is_applied(workspace, preparing, settle):
    ecg = from_sample("ecg")
    workspace.adopt(ecg)
    settle()
    assert [entry.kind for entry in preparing.draft] == [prepare.CutAtPeaks]
    assert workspace.search.data is preparing.outcome.cut_from is ecg.data
    preparing.edit(preparing.draft[0], "before", "100 ms")
    preparing.edit(preparing.draft[0], "after", "200 ms")
    preparing.apply()
    settle()
    assert set(workspace.search.data.lengths) == {108}
    assert preparing.draft == []
    preparing.undo()
    assert workspace.search.data is ecg.data


def test_a_wrong_value_is_explained_and_applies_nothing(workspace, preparing, settle):
    preparing.choose(prepare.Detrend)
    preparing.edit(preparing.draft[0], "window", "soon")
    preparing.apply()
    settle()
    assert "soon" in preparing.problem
    assert workspace.source.data.recipe == ()


def test_another_cut_keeps_the_steps_before_it(workspace, preparing, settle):
    workspace.adopt(from_sample("speech"))
    settle()
    curve = preparing.outcome.cut_from
    preparing.choose(prepare.CutAtPeaks)
    settle()
    assert [entry.kind for entry in preparing.draft] == [prepare.Mfcc, prepare.CutAtPeaks]
    assert preparing.outcome.cut_from is curve


def test_uneven_data_is_resampled_before_a_step_that_needs_it(workspace, preparing, settle):
    even = Dataset.from_series([np.arange(6.0)], time=TimeBase(1))
    workspace.adopt(Source("uneven", replace(even, stamps=np.array([0, 1, 2, 3.4, 4, 5])), ""))
    settle()
    assert prepare.Detrend in preparing.offered
    preparing.choose(prepare.Detrend)
    settle()
    assert [type(step) for step, _ in preparing.outcome.trail] == [
        prepare.Resample,
        prepare.Detrend,
    ]


@pytest.mark.parametrize("kind", prepare.STEPS, ids=lambda kind: kind.name)
def test_every_step_has_a_form(kind):
    form = StepForm(Entry(kind), samples.load("basic_motions"), lambda *_: None)
    labels = {getattr(part, "label", None) for part in form.__panel__().select()}
    assert kind.fields(samples.load("basic_motions"))[0].label in labels


def test_a_bad_recipe_keeps_the_steps_so_far(workspace, preparing, settle, tmp_path):
    preparing.leave_out(["1", "2"])
    settle()
    prepare.save_recipe([prepare.Mfcc()], tmp_path / "sound.json")
    preparing.use_recipe(tmp_path / "sound.json")
    settle()
    assert "needs sound" in preparing.problem
    assert len(workspace.source.data) == 198


def test_only_the_users_own_corrections_are_passed_on(workspace, settle, table):
    workspace.open(table)
    settle()
    reading, asked = workspace.source.reading, []
    fields = correction_fields(table, reading.choices, reading.options.to_dict(), asked.append)
    assert (fields["time_column"].value, fields["label_column"].value) == ("time", "none")
    fields["rate"].value = " 250 Hz"
    fields["time_column"].value = "none"
    assert [one.corrections for one in asked] == [{"rate": 250}, {"time_column": "none"}]


def test_labels_come_from_a_file_and_never_from_a_correction(workspace, settle, table, tmp_path):
    (tmp_path / "kinds.csv").write_text("id,label\nleft,a\nright,b\n")
    workspace.open(table.corrected("labels", str(tmp_path / "kinds.csv")))
    settle()
    assert workspace.source.data.labels is None
    workspace.open(replace(table, labels=tmp_path / "kinds.csv"))
    settle()
    assert workspace.source.data.labels.tolist() == ["a", "b"]


def test_a_correction_keeps_the_steps_that_still_fit(workspace, settle, table):
    workspace.open(table)
    settle()
    source = workspace.source
    workspace.adopt(source.after([prepare.CutWindows("1 s").apply(source.data)]))
    workspace.open(table.corrected("as_channels", True))
    settle()
    assert workspace.source.data.describe() == "4 series of 10 samples in 2 channels"
    workspace.open(table.corrected("rate", 1.0))
    settle()
    assert workspace.source.data.recipe == ()
    assert "no longer fit" in workspace.source.notes[-1]


def test_series_are_listed_by_label_name_and_gaps(workspace, preparing, settle):
    browsing = Browsing(preparing)
    arrays = [np.ones((20 + number, 2)) for number in range(6)]
    arrays[3][4:6, 1] = arrays[5][0] = np.nan
    data = Dataset.from_series(arrays, ids=["a(", "b(", "c", "d(", "e", "F("], labels=[1, 2] * 3)
    workspace.adopt(Source("six", data, ""))
    browsing.param.update(label="2", order="Most gaps first")
    settle()
    assert preparing.outcome.missing.tolist() == [0, 0, 0, 2, 0, 1]
    assert browsing.listed[1].tolist() == [3, 5, 1]
    browsing.name_part = "f("
    settle()
    assert (browsing.listed[1].tolist(), browsing.series) == ([5], 5)


def test_an_excerpt_is_small_keeps_spikes_and_is_exact_in_its_window():
    values = np.random.default_rng(0).normal(size=2_000_000)
    values[1_234_567] = 99
    excerpt = excerpt_of(Dataset.from_series([values]), 0, window=(5000, 5500))
    assert len(excerpt.x) < 12_100
    assert excerpt.y.max() == 99 > excerpt.heights[1]
    assert set(range(4500, 6001)) <= set(excerpt.x)


def test_days_are_drawn_from_local_midnight_across_a_clock_change():
    steps = prepare.SetTime("1 h", "2024-03-29", "Europe/Amsterdam"), prepare.CutCalendar()
    data = steps[0].apply(np.sin(np.arange(24 * 5.0)))
    days = steps[1].apply(data)
    excerpt = excerpt_of(data, 0, cut=days)
    midnights = pd.date_range("2024-03-29", periods=5)
    assert pd.to_datetime(excerpt.pieces["left"], unit="ms").tolist() == midnights.tolist()
    assert Clock(data, 0).sample(excerpt.pieces["left"][3]) == 71
    plot = recording_plot(excerpt)
    assert hv.render(plot, backend="bokeh").renderers[1].data_source.data["x"][0] == midnights[0]
    assert Drawing.of(plot).numbers()["x: Date"][0] == midnights[0]
