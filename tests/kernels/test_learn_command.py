import json

import numpy as np
import pandas as pd
import pytest
import soundfile

from ushapelet import samples
from ushapelet.generators import TONES
from ushapelet_app.cli import main


@pytest.fixture
def tones(tmp_path):
    soundfile.write(tmp_path / "tones.wav", samples.pure_tones(0.1).series[0] / 2, 16_000)
    return ["learn", str(tmp_path / "tones.wav"), "--kernels", "5", "--length", "20 ms"]


def test_json_and_files_agree_on_the_tones(tones, tmp_path, capsys):
    assert main([*tones, "--json", "--out", str(tmp_path / "out")]) == 0
    kernels = json.loads(capsys.readouterr().out)["kernels"]
    np.testing.assert_allclose(sorted(k["centre_frequency"] for k in kernels), TONES, atol=1)
    events, waveforms = (pd.read_csv(tmp_path / f"out/{n}.csv") for n in ("events", "waveforms"))
    for kernel in kernels:
        assert (events["kernel"] == kernel["kernel"]).sum() == kernel["uses"]
        written = waveforms["value"][waveforms["kernel"] == kernel["kernel"]]
        np.testing.assert_allclose(written, kernel["values"], atol=1e-12)


def test_the_table_is_for_people(tones, capsys):
    assert main([*tones, "--method", "Spherical"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("5 kernels explain 9")
    assert sorted(round(float(line.split()[2])) for line in lines[2:]) == list(TONES)
    assert {" ".join(line.split()[-2:]) for line in lines[2:]} > {"10 ms", "500 µs"}


def test_earlier_results_are_not_overwritten(tones, tmp_path, capsys):
    (tmp_path / "events.csv").write_text("mine")
    assert main([*tones, "--out", str(tmp_path)]) == 2
    assert "already holds events.csv" in capsys.readouterr().err
    assert (tmp_path / "events.csv").read_text() == "mine"
