import json

import numpy as np
import pytest
import soundfile

from ushapelet import samples
from ushapelet.evaluation import QUESTIONS
from ushapelet_app.cli import main
from ushapelet_app.commands.evaluate import TASKS
from voices import RATE, voice


@pytest.fixture
def load(tmp_path):
    np.savetxt(path := tmp_path / "load.txt", samples.power_demand(4).series[0])
    return str(path)


def test_every_study_is_a_task():
    assert tuple(QUESTIONS) == TASKS


def test_a_study_is_printed_for_a_person_or_a_program(load, capsys):
    command = ["evaluate", "prediction", load, "--kernels", "3", "--horizon", "2"]
    assert main([*command, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert len(facts["tables"]["errors"]) == 5 * 2 and facts["settings"]["n_kernels"] == 3
    assert main(command) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == [QUESTIONS["prediction"], facts["finding"]]
    assert f"{facts['tables']['summary'][-1]['RMSE, 1 step']:.2f}" in lines[8]


def test_the_separated_sound_is_saved(tmp_path, capsys):
    sounds = {"voice": voice([500]), "test": voice([500], 1, 1), "hiss": voice([1500], 2)}
    for name, sound in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", sound, RATE)
    voiced, test, hiss = (str(tmp_path / f"{name}.wav") for name in sounds)
    flags = ["--test", test, "--noise", hiss, "--kernels", "2", "--out", str(tmp_path / "out")]
    assert main(["evaluate", "noise", voiced, *flags]) == 0
    assert "With your noise added" in capsys.readouterr().out
    separated, rate = soundfile.read(tmp_path / "out" / "separated.wav")
    assert rate == RATE and np.corrcoef(separated, sounds["test"])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["classification"], "needs a label"), (["structure", "--snr", "3"], "takes no --snr")],
)
def test_a_refusal_is_one_message(load, capsys, arguments, message):
    assert main(["evaluate", *arguments, load]) == 2
    printed = capsys.readouterr()
    assert message in printed.err.splitlines()[-1] and not printed.out
