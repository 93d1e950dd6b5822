import io
import json

import numpy as np
import pandas as pd
import pytest

from hostile import NAMES, three_kinds
from project_work import run
from ushapelet import InputError
from ushapelet_app.cli import main
from ushapelet_app.project import Project, open_project, save_project
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request, answer


def write_days(path, kinds, first):
    """Hourly values. Each day is a bump at the hour of its kind, with a code for one gap."""
    hours, rng = np.arange(24), np.random.default_rng(len(kinds))
    days = np.exp(-((hours - np.array([6, 18])[kinds, np.newaxis]) ** 2) / 6)
    values = (days + rng.normal(0, 0.02, days.shape)).ravel()
    values[30] = -77
    times = pd.date_range(first, periods=len(values), freq="h").strftime("%d/%m/%Y %H:%M")
    pd.DataFrame({"time": times, "load": values}).to_csv(path, index=False)
    return path


def test_new_files_are_read_and_prepared_as_the_first_was(tmp_path, capsys):
    first = write_days(tmp_path / "first.csv", np.arange(30) % 3 // 2, "2024-01-01")
    recipe = [{"step": "fill_gaps"}, {"step": "cut_calendar", "period": "day"}]
    workspace = Workspace(answer(Request((first,), {"missing": -77.0}), recipe))
    assert len(workspace.source.data) == 30, workspace.source.notes
    run(workspace, "clusters", n_clusters=2)
    save_project(workspace.project(), tmp_path / "days.ushapelet")
    first.unlink()
    kinds = [1, 0, 0, 1, 1]
    new = write_days(tmp_path / "new.csv", kinds, "2024-03-02")

    assert main(["assign", str(tmp_path / "days.ushapelet"), str(new)]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table["cluster"].tolist() == kinds
    assert table["start"][0].startswith("2024-03-02")
    assert table["confidence"].min() > 0.9


def test_the_expert_s_names_and_threshold_apply(project, saved, tmp_path, capsys):
    path = tmp_path / "new.csv"
    pd.DataFrame(three_kinds(), index=pd.Index(project.data.ids, name="id")).to_csv(path)
    assigned = open_project(saved).assign(path)
    np.testing.assert_array_equal(assigned.labels, project.clusters.labels)
    assert "<b>x</b>" in set(assigned.table["name"])

    assert main(["assign", str(saved), str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["ids"][:5], printed["labels"]) == (NAMES, assigned.labels.tolist())
    assert main(["assign", str(saved), str(path)]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("'=1+2,")


def test_what_cannot_be_assigned_is_explained(project, saved, tmp_path, capsys):
    path = tmp_path / "new.npy"
    np.save(path, three_kinds())
    with pytest.raises(InputError, match="holds no clusters"):
        Project(project.source).assign(path)
    assert main(["assign", str(saved), str(path), "--rate", "50"]) == 2
    assert "Resample them first" in capsys.readouterr().err
    assert main(["assign", str(path), str(saved)]) == 2
    assert "not a ushapelet project" in capsys.readouterr().err


@pytest.mark.parametrize(("matters", "status"), [("level", 2), ("shape", 0)])
def test_another_unit_is_refused_where_level_counted(tmp_path, capsys, matters, status):
    for unit in "kW", "W":
        days = write_days(tmp_path / f"{unit}.csv", np.arange(30) % 2, "2024-01-01")
        table = pd.read_csv(days).replace(-77, 0)
        table["load"] *= np.repeat(1 + np.arange(30) % 2, 24)
        table.rename(columns={"load": f"load ({unit})"}).to_csv(days, index=False)
    recipe = [{"step": "cut_calendar", "period": "day"}]
    workspace = Workspace(answer(Request((tmp_path / "kW.csv",)), recipe))
    run(workspace, "clusters", n_clusters=2, matters=matters)
    save_project(workspace.project(), tmp_path / "x.ushapelet")
    assert main(["assign", str(tmp_path / "x.ushapelet"), str(tmp_path / "W.csv")]) == status
    assert ("found in kW, and these series are in W" in capsys.readouterr().err) == bool(status)
