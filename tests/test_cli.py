import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ushapelet import samples
from ushapelet_app.cli import main


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    data, path = samples.load("trace"), tmp_path_factory.mktemp("cli") / "trace.csv"
    np.savetxt(path, np.column_stack([data.labels.astype(int), data.series]), "%.8g", ",")
    return str(path)


def test_search_prints_results_and_notes_apart(trace):
    command = [sys.executable, "-m", "ushapelet_app", "search", trace, "--length", "50"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Best gap 0.753, length 50")
    assert done.stderr.startswith("200 series of 275 samples")


def test_search_as_json(trace, capsys):
    assert main(["search", trace, "--length", "50", "--strategy", "exact", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["proven"] and len(found["best"]["members"]) == 50


def test_inspect(trace, capsys):
    assert main(["inspect", trace]) == 0
    assert "labels from column 1" in capsys.readouterr().out


def test_cluster_writes_labels_and_keeps_text_as_text(tmp_path, capsys):
    data = samples.cylinder_bell_funnel(30, 64, noise=0.3)
    table = pd.DataFrame(data.series, ["=1+2", "-1", *(f"s{i}" for i in range(28))])
    table.to_csv(tmp_path / "x.csv", index_label="id")
    arguments = ["cluster", str(tmp_path / "x.csv"), "--clusters", "3", "--out", str(tmp_path)]
    assert main([*arguments, "--json", "--unusual", "2"]) == 0
    found, written = json.loads(capsys.readouterr().out), pd.read_csv(tmp_path / "labels.csv")
    assert written["cluster"].tolist() == found["labels"] and set(found["labels"]) == {0, 1, 2}
    assert written["id"].tolist()[:3] == ["'=1+2", "-1", "s0"]
    assert len(found["unusual"]) == 2
    assert main(arguments) == 0
    assert capsys.readouterr().out.startswith("3 clusters.")


def test_a_users_own_labels_file_is_not_overwritten(trace, tmp_path, capsys):
    (tmp_path / "labels.csv").write_text("id,label\n1,a\n")
    assert main(["cluster", trace, "--out", str(tmp_path)]) == 2
    assert "no earlier result" in capsys.readouterr().err
    assert (tmp_path / "labels.csv").read_text() == "id,label\n1,a\n"


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("", [], "empty"),
        ("1.5,2.5,3.1,4\n" * 3, [], "only 3 series"),
        ("1.5,1.5,1.5,1.5,1.5,1.5,1.5\n" * 5, [], "flat"),
        ("1.5,2.5,inf,4,5,6\n" * 5, [], "infinit"),
        ("1.5,2.5,3.1,4,5,6\n" * 5, ["--length", "50"], "too long"),
    ],
)
def test_bad_input_ends_with_one_message(tmp_path, capsys, content, flags, cause):
    (tmp_path / "x.csv").write_text(content)
    assert main(["search", str(tmp_path / "x.csv"), *flags]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err.splitlines()[-1] and not printed.out


@pytest.mark.parametrize("command", ["inspect {0}", "inspect {1} --labels {0}", "assign {0} {1}"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [("~$book.xlsx", "no such file"), ("x" * 300, "too long"), ("a\0", "null character")],
    ids=["tilde", "long", "null"],
)
def test_an_odd_path_ends_with_one_message(trace, capsys, command, name, cause):
    assert main([part.format(name, trace) for part in command.split()]) == 2
    assert cause in capsys.readouterr().err.lower()


def test_labels_that_are_all_missing_are_not_scored(tmp_path, capsys):
    lines = (f"{','.join(map(str, one))}:?" for one in samples.cylinder_bell_funnel(12, 32).series)
    (tmp_path / "x.ts").write_text("\n".join(["@classLabel true a b", "@data", *lines, ""]))
    assert main(["cluster", str(tmp_path / "x.ts"), "--clusters", "2", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert len(found["labels"]) == 12 and "agreement" not in found


def test_letters_that_the_output_lacks_are_escaped(tmp_path, monkeypatch):
    (tmp_path / "x.csv").write_text("id,label,t1,t2,t3\n心,心,1,2,4\né,é,3,1,2\n", "utf-8")
    printed = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed, "cp1252"))
    assert main(["inspect", str(tmp_path / "x.csv")]) == 0
    assert rb"\u5fc3" in printed.getvalue() and b"\xe9" in printed.getvalue()
