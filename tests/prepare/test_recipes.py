import argparse
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ushapelet import Dataset, InputError, TimeBase, prepare, samples
from ushapelet_app.commands.preparing import add_preparing_arguments, prepare_from_arguments


def test_a_saved_recipe_repeats_itself_and_holds_at_another_rate(tmp_path):
    ecg = samples.load("ecg")
    beats = prepare.apply(ecg, [prepare.Detrend("1 s"), prepare.CutAtPeaks()])
    prepare.save_recipe(beats.recipe, tmp_path / "beats.json")
    recipe = prepare.load_recipe(tmp_path / "beats.json")
    assert prepare.describe(recipe) == [
        "Remove drift that is slower than 1 s.",
        "Cut around each peak, from 200 ms before to 340 ms after.",
    ]
    again = prepare.apply(ecg, recipe)
    assert again.recipe == beats.recipe
    assert np.array_equal(again.series, beats.series)
    assert set(prepare.apply(prepare.Resample("250 Hz").apply(ecg), recipe).lengths) == {135}


@pytest.mark.parametrize("kind", prepare.STEPS)
def test_an_untouched_form_makes_a_step_that_works(kind):
    events = pd.DataFrame({"series": 0, "sample": [9000, 20_000, 30_000], "symbol": "a word"})
    data = replace(samples.load("speech"), events=events)
    if kind is prepare.CutCalendar:
        data = prepare.SetTime("1 min", "2020-01-01").apply(data)
    step = kind(**{f.name: "" if f.default is None else f.default for f in kind.fields(data)})
    assert step == kind() == prepare.from_json(prepare.to_json([step]))[0]
    assert step.describe().endswith(".")
    assert step.apply(data).recipe[-1]["step"] == kind.name


def test_a_form_is_told_what_applies_and_its_choices():
    motions = samples.load("basic_motions")
    offered = [kind.name for kind in prepare.STEPS if kind.applies(motions)]
    assert {"mfcc", "cut_calendar", "cut_at_annotations", "fill_gaps"}.isdisjoint(offered)
    assert "choose_channels" in offered
    assert prepare.ChooseChannels.fields(motions)[0].choices == motions.channels


def stored(*steps, version=1):
    return json.dumps({"format": "ushapelet recipe", "version": version, "steps": steps})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3", "not a recipe"),
        ("[]", "not a recipe"),
        (stored(version=2), "Update ushapelet"),
        (stored(3), "no step"),
        (stored({"step": "smooth"}), 'no step "smooth"'),
        (stored({"step": "detrend", "size": 3}), 'no setting "size"'),
        (stored({"step": "detrend", "window": [3]}), "cannot be"),
        (stored({"step": "cut_windows", "length": -3}), "cannot be"),
        (stored({"step": "cut_calendar", "period": "eon"}), "one of day, week"),
        (stored({"step": "mfcc", "coefficients": [0]}), "cannot be"),
    ],
)
def test_a_bad_recipe_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        prepare.from_json(text)


def test_saving_does_not_overwrite_data(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("1,2,3")
    with pytest.raises(InputError, match="not a recipe"):
        prepare.save_recipe([], path)
    assert path.read_text() == "1,2,3"


def proposed(data):
    proposal = prepare.propose(data)
    return proposal and prepare.describe(prepare.apply(data, proposal.steps).recipe)


@pytest.mark.parametrize("name", ["trace", "basic_motions", "pickup_gesture"])
def test_nothing_is_proposed_for_a_set_of_series(name):
    assert prepare.propose(samples.load(name)) is None


def test_proposals_for_recordings(recording):
    ecg, speech = samples.load("ecg"), samples.load("speech")
    noise = np.random.default_rng(0).normal(size=4800)
    cycles = recording(np.sin(np.arange(4800) * np.pi / 48) + noise / 10)
    beats = pd.DataFrame({"series": 0, "sample": np.arange(1, 20) * 360, "symbol": "N"})
    clips = Dataset.from_series(np.split(speech.series[0], 10), time=TimeBase(1 / 16_000))
    mfcc = "Turn sound into MFCC coefficient 2, every 10 ms."

    assert proposed(ecg) == ["Cut around each peak, from 200 ms before to 340 ms after."]
    assert proposed(replace(ecg, events=beats))[0].startswith("Cut at each annotation")
    assert proposed(prepare.SetTime("1 h", "2020-01-01").apply(cycles))[1] == "Cut into days."
    assert proposed(cycles) == ["Cut into windows of 96 samples."]
    assert proposed(recording(noise.cumsum())) == ["Cut into windows of 69 samples."]
    assert proposed(speech) == [mfcc, "Cut into windows of 0.2 s."]
    assert proposed(clips) == [prepare.Mfcc(tuple("23456")).describe()]
    assert prepare.propose(prepare.CutWindows(50_000).apply(ecg)) is None
    uneven = replace(cycles, stamps=np.delete(np.arange(4801.0), 700))
    assert proposed(uneven) == ["Resample to 1 Hz.", "Cut into windows of 96 s."]


def run(data, *flags):
    parser = argparse.ArgumentParser()
    add_preparing_arguments(parser)
    return prepare_from_arguments(data, parser.parse_args(flags))


def test_flags_prepare_and_save_a_recipe(recording, tmp_path, capsys):
    data, path = recording(np.arange(960.0)), str(tmp_path / "days.json")
    flags = ["--spacing", "15 min", "--start", "1997-01-01", "--resample", "1 h", "--cut", "day"]
    days = run(data, *flags, "--leave-out", "1997-01-02", "--save-recipe", path)
    assert days.describe() == "9 series of 24 samples"
    output = capsys.readouterr()
    assert (output.out, "Cut into days." in output.err) == ("", True)
    assert run(data, "--recipe", path).ids == days.ids
    assert run(data) is data


def test_the_automatic_cut_gives_its_reason(capsys):
    assert run(samples.load("speech"), "--cut", "auto").channels == ("MFCC 2",)
    assert "This is sound" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags", [("--before", "3"), ("--every", "3"), ("--symbol", "V"), ("--cut", "x")]
)
def test_flags_that_would_do_nothing_are_refused(flags):
    with pytest.raises(InputError, match="cut"):
        run(samples.load("trace"), *flags)
