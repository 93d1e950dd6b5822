"""What installed.sh runs: the installed app serves its page, and its command searches a sample."""

import json
import os
import re
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np

import ushapelet

NOBODY = 65534


def main() -> None:
    # Root could write anywhere, so it hands over, unless this Python is for root alone.
    shared = all(folder.stat().st_mode & stat.S_IXOTH for folder in Path(os.__file__).parents)
    user = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 and shared else {}
    command = str(Path(sys.executable).with_name("ushapelet"))
    assert Path(ushapelet.__file__).is_relative_to(sys.prefix)
    for name in ushapelet.samples.CATALOGUE:
        assert len(ushapelet.samples.load(name))

    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, np.array(ushapelet.samples.load("trace").series))
        Path(file.name).chmod(0o644)
        search = [command, "search", file.name, "--length", "50", "--json"]
        best = json.loads(subprocess.check_output(search, **user))["best"]
    assert round(best["gap"], 3) == 0.753

    start = [command, "app", "--port", "0", "--no-browser"]
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True, **user) as app:
        try:
            (address,) = re.findall(r"http://\S+", app.stdout.readline())
            page = build_opener(ProxyHandler({})).open(address, timeout=120).read()
        finally:
            app.kill()
    assert b"200 series of 275 samples" in page
    print(f"The installation works on Python {sys.version.split()[0]}", user)


if __name__ == "__main__":
    main()
