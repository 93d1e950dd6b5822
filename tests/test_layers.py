"""Imports run one way, by the contracts in pyproject.toml."""

import re
import subprocess
import sys
from pathlib import Path


def test_imports_follow_the_layers_and_form_no_circle():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    check = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr


def test_no_page_bypasses_the_guard_against_early_clicks():
    pages = (Path(__file__).parents[1] / "ushapelet_app" / "pages").rglob("*.py")
    unguarded = re.compile(r"(?<!menu)\.on_click\(")  # a menu's click carries its item
    assert [page.name for page in pages if unguarded.search(page.read_text("utf-8"))] == []
