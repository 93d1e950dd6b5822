"""Ctrl-C ends a command wherever it is. Each is held at one place for good, so nothing is timed."""

import json
import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from ushapelet import samples

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals are sent as on POSIX")

_SCRIPT = """
import hashlib, os, signal, sys, threading, time
from ushapelet_app.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # even if the tests run in the background

def arrive():
    print("arrived", file=sys.stderr, flush=True)

def compiled_call(*_, **__):
    arrive()
    while True:
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

def python_loop(*_):
    arrive()
    while True:
        time.sleep(0.01)

{}
sys.exit(main())
"""
_HELD_AT = {
    "import": """
sys.addaudithook(lambda event, about: event == "import" and about[0] == "numpy" and compiled_call())
""",
    "reading": "import ushapelet.io; ushapelet.io.read = compiled_call",
    "compiling": "import ushapelet; ushapelet.cluster = compiled_call",
    "a worker": """
import ushapelet
from ushapelet.workers import Workers
ushapelet.cluster = lambda *_, **__: Workers.create().stream(compiled_call, 0, [0])
""",
}
_AFTER_A_SNAPSHOT = """
import ushapelet
whole = ushapelet.{0}

def held(*given, **options):
    yield next(filter(lambda snapshot: getattr(snapshot, "best", True), whole(*given, **options)))
    compiled_call()

ushapelet.{0} = held
"""
_WHILE_WRITING = """
from pathlib import Path
from ushapelet_app.export.files import Export

Export._files = lambda *_: [("report.html", b"new"), ("figures/data.png", b"new")]
replace = Path.replace

def interrupted(self, target):
    replace(self, target)
    arrive()
    os.kill(os.getpid(), signal.SIGINT)

Path.replace = interrupted
"""
_A_BUSY_SERVER = """
import ushapelet_app.server
from ushapelet.workers import Workers
from ushapelet_app.state.uploads import Uploads

uploads = Uploads()
uploads.append("private.csv", b"1,2,3")
ushapelet_app.server.start_warm_up = lambda: Workers.create().executor.submit(compiled_call)
"""


@pytest.fixture
def file(tmp_path):
    np.save(tmp_path / "x.npy", np.array(samples.cylinder_bell_funnel(30, 64).series))
    return tmp_path / "x.npy"


@pytest.fixture
def interrupt(tmp_path):
    """Runs a command until it is held, and gives its status, its output and its later notes."""
    temp = tmp_path / "temp"
    temp.mkdir()

    def run(setup, *arguments, by=signal.SIGINT, unpacked=False, listening=True):
        command = [sys.executable, "-c", _SCRIPT.format(setup), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temp)}, **pipes) as process:
            try:
                assert "arrived\n" in process.stderr
                assert any(temp.iterdir()) == unpacked
                if not listening:
                    process.stdout.close()
                process.send_signal(by)
                status = process.wait(120)
            finally:
                process.kill()
            assert not any(temp.iterdir())
            return status, listening and process.stdout.read(), process.stderr.read()

    return run


@pytest.mark.parametrize("place", _HELD_AT)
def test_a_command_ends_without_a_word(interrupt, file, place):
    assert interrupt(_HELD_AT[place], "cluster", file) == (-signal.SIGINT, "", "")


@pytest.mark.parametrize("command", ["inspect", "app"])
def test_what_was_unpacked_is_removed(interrupt, file, command):
    with zipfile.ZipFile(file.with_suffix(".zip"), "w") as archive:
        archive.write(file, file.name)
    setup = "import ushapelet.io.files; ushapelet.io.files._walk = python_loop"
    flags = ["--port", "0", "--no-browser"] * (command == "app")
    ended = interrupt(setup, command, file.with_suffix(".zip"), *flags, unpacked=True)
    assert ended == (-signal.SIGINT, "", "")


@pytest.mark.parametrize(("command", "whole"), [("search", "proven"), ("learn", "done")])
def test_the_result_so_far_is_printed_but_not_written(interrupt, file, tmp_path, command, whole):
    flags = ["--length", "16", "--json", "--out", tmp_path / "out"]
    status, printed, notes = interrupt(_AFTER_A_SNAPSHOT.format(command), command, file, *flags)
    result = json.loads(printed)
    assert status == -signal.SIGINT and notes.startswith("Stopped.") and notes.count("\n") == 1
    assert result[whole] is False and (result.get("best") or result["kernels"])
    assert not any((tmp_path / "out").iterdir())


def test_files_that_are_being_put_in_place_all_arrive(interrupt, file, tmp_path):
    out = tmp_path / "out"
    status, _, notes = interrupt(_WHILE_WRITING, "search", file, "--length", "16", "--out", out)
    written = {path.relative_to(out).as_posix() for path in out.rglob("*")}
    assert written == {"report.html", "figures", "figures/data.png", "contents.json"}
    assert status == -signal.SIGINT and "Wrote 3 files" in notes and "Traceback" not in notes


@pytest.mark.parametrize("by", ["SIGINT", "SIGTERM"])
def test_a_busy_server_ends_and_removes_uploads_though_no_one_reads_its_output(interrupt, by):
    options = {"by": getattr(signal, by), "unpacked": True, "listening": False}
    status, _, notes = interrupt(_A_BUSY_SERVER, "app", "--port", "0", "--no-browser", **options)
    assert (status, notes) == (0, "")
