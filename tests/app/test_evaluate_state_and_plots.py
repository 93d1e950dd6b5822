import numpy as np
import pandas as pd
import pytest

from rendering import render
from ushapelet import prepare, samples
from ushapelet.evaluation import QUESTIONS, evaluate
from ushapelet.workers import drain
from ushapelet_app.pages.sound import lost_sound
from ushapelet_app.pages.study_parts import legend, table_html
from ushapelet_app.plots.evaluation import figures
from ushapelet_app.state.evaluate import FIELDS
from ushapelet_app.work.sources import from_sample
from ushapelet_app.work.study_files import readable
from voices import recordings, voice

ODD = ["<b>x</b>", r"$\frac a$", "=1+2", "../x"]
LOAD = samples.power_demand(3)
VOICES = recordings([voice([300 + 200 * k, 1300], k) for k in range(4)], ODD)
AUDIOGRAMS = {f"{ear} {hz} Hz": [5, 40, 60, 90] for ear in "LR" for hz in (500, 1000, 2000)}
SUBJECTS = pd.DataFrame({"id": ODD, "group": ODD[:2] * 2, **AUDIOGRAMS})
SOUND = {"n_kernels": 3, "length": 40}
CASES = {
    "advice": (LOAD, {"numbers": [2], "lengths": [12]}),
    "reconstruction": (LOAD, {"n_kernels": 2}),
    "noise": (LOAD, {"n_kernels": 2}),
    "prediction": (LOAD, {"n_kernels": 2}),
    "classification": (recordings(LOAD.values.reshape(-1, 12), ODD[:3] * 14), {"n_kernels": 2}),
    "auditory": (VOICES.take([1]), SOUND),
    "subjects": (VOICES, {"table": SUBJECTS, "reference": VOICES.take([0]), **SOUND}),
    "structure": (LOAD, {}),
}


@pytest.mark.parametrize("study", CASES)
def test_every_figure_is_drawn_on_screen_and_on_paper(study):
    result = drain(evaluate(study, CASES[study][0], **CASES[study][1]))
    drawn = figures(result)
    assert len({figure.name for figure in drawn}) == len(drawn) > 0
    for figure in drawn:
        plot = figure.plot
        marks, *labels = render(plot, "bokeh")
        assert marks > 1 and all(labels) and all(render(plot, "matplotlib")[1:])
        assert "<b>" not in legend(figure)
    for table in result.tables.values():
        assert "<b>" not in table_html(table) and table.index.equals(pd.RangeIndex(len(table)))


def test_figures_of_subjects_say_what_and_whom_they_show():
    result = drain(evaluate("subjects", VOICES, **CASES["subjects"][1]))
    drawn = {figure.name: figure for figure in figures(result, speaker=ODD[2])}
    assert len({figure.title for figure in drawn.values()}) == len(drawn)
    assert drawn["tuning-curves"].title == "Tuning curves: =1+2"
    row = result.tables["summary"].set_index(["From speech", "Hearing"])
    adjusted = row.loc[("CF distance", "Pure-tone average"), "p, adjusted for all pairs"]
    about = drawn["frequency-loss-pta"].explanation
    assert about.endswith(f"in 4 subjects, adjusted p = {adjusted:.2g}.")


def test_sound_that_became_a_curve_is_told_from_sound_and_from_other_data():
    speech = from_sample("speech")
    curve = speech.after([prepare.apply(speech.data, [prepare.Envelope()])])
    assert "undo the steps" in lost_sound(curve)
    assert lost_sound(curve.undone()) == lost_sound(from_sample("ecg")) == ""


def test_numbers_are_written_to_suit_their_column():
    table = {"a": [1234.5, np.nan], "b": [0.12345, -0.00001], "c": [2e-9, 3e-8], "p": [0.5, 1e-4]}
    assert readable(pd.DataFrame(table)).to_numpy().tolist() == [
        ["1,234", "0.123", "2e-09", "0.5"],
        ["–", "0.000", "3e-08", "0.0001"],
    ]


def test_a_result_is_kept_until_another_is_finished_or_the_data_changes(workspace, settle):
    workspace.adopt(from_sample("power_demand"))
    state = workspace.evaluate
    assert list(FIELDS) == list(QUESTIONS)
    assert "needs a label" in state.studies["classification"].obstacle
    study = state.studies["prediction"]
    study.settings.param.update(n_kernels=2, horizon=3, length="12 h")
    study.start()
    settle()
    result = state.results["prediction"]
    assert (result.settings["length"], result.settings["horizon"]) == (12, 3)
    study.settings.length = "nonsense"
    assert study.stale
    study.start()
    settle()
    assert "not a duration" in study.job.error and state.results == {"prediction": result}
    workspace.adopt(from_sample("trace"))
    workspace.go_on()
    assert state.results == {} and study.data is workspace.source.data


@pytest.mark.parametrize("values", [[0.2, np.nan, 0.4, 0.5], [np.nan] * 4])
def test_a_variation_that_was_not_measured_is_not_drawn_as_the_best(values):
    result = drain(evaluate("advice", LOAD, **CASES["advice"][1]))
    result.tables["summary"]["Coefficient of variation"] = values
    (plot,) = (figure.plot for figure in figures(result) if figure.name == "variation")
    *bars, words = plot
    assert [bar["right"][0] for bar in bars] == [value for value in values if value > 0]
    assert words["y"].tolist() == (-np.flatnonzero(np.isnan(values))).tolist()
    assert all(render(plot, "bokeh")[1:]) and all(render(plot, "matplotlib")[1:])
