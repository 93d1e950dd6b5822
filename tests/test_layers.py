"""Imports run one way, by the contracts in pyproject.toml."""

import subprocess
import sys
from pathlib import Path


def test_imports_follow_the_layers_and_form_no_circle():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    check = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr
