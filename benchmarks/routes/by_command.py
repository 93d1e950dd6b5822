"""Each feature as a command, from its launch to its end."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from common import peak_memory
from routes.catalogue import FEATURES, PROJECT, RECORDING, SECOND, SERIES, STUDIES, SUBJECTS, Taken

_COMMANDS = {
    "start-up": ["--version"],
    "load": ["inspect", SERIES],
    "prepare": ["inspect", RECORDING, "--cut", "auto"],
    **{name: [name, FEATURES[name].file] for name in ("search", "cluster", "learn")},
    "export": ["cluster", SERIES, "--out", "results"],
    "assign": ["assign", PROJECT, SECOND],
    **{study: ["evaluate", study, file] for study, file in STUDIES.items()},
    "subjects": ["evaluate", "subjects", STUDIES["subjects"], "--subjects", SUBJECTS],
}
_BEFORE = {
    "search": ["load"],
    "cluster": ["load"],
    "export": ["load", "cluster", "report"],
    "assign": ["open"],
}


def included(feature: str) -> set[str]:
    """The features in Python that together do what the feature's command does."""
    return {"start-up", *_BEFORE.get(feature, ()), feature}


def measure(folder: Path, features: list[str], environment: dict[str, str]) -> dict[str, Taken]:
    """The project is the one that the route through Python has left in `folder`."""
    return {n: _run(_COMMANDS[n], folder, environment) for n in features if n in _COMMANDS}


def _run(arguments: list[str], folder: Path, environment: dict[str, str]) -> Taken:
    command, began, memory = [sys.executable, "-m", "ushapelet_app"], time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        options = {"cwd": folder, "env": os.environ | environment, "stdout": log, "stderr": log}
        process = subprocess.Popen([*command, *arguments], **options)
        # The peak that the system reports at a child's end is at least its parent's.
        while process.poll() is None:
            with suppress(IndexError):  # it is just ending
                memory = peak_memory(process.pid)
            time.sleep(0.01)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"ushapelet {' '.join(arguments)} failed: {log.read()}")
    return Taken(time.perf_counter() - began, memory)
