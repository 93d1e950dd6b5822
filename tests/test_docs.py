import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """The files that the examples name, in the current folder."""
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).normal(size=(8, 64))
    for name in ("beats.csv", "new.csv"):
        np.savetxt(name, values, delimiter=",")
    pd.DataFrame(values[:2].T, columns=["flow", "head"]).to_excel("plant.xlsx", sheet_name="Pump 4")
    for bird, call in zip(["robin", "wren"], values, strict=False):
        Path("birds", bird).mkdir(parents=True)
        soundfile.write(f"birds/{bird}/call.wav", call / 9, 8000)
    shutil.copy(ROOT / "tests/project/version_1.ushapelet", "work.ushapelet")


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, capsys, users_files):
    names = {}
    for code in examples(page):
        exec(code, names)
        assert bool(capsys.readouterr().out) == ("print(" in code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
