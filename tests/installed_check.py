"""What installed.sh runs: the installed app and command find a sample and search it."""

import json
import os
import stat
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

NOBODY = 65534
COMMAND = str(Path(sys.executable).with_name("ushapelet"))


def give_up_root():
    """Root could write anywhere."""
    python = Path(os.__file__).resolve()
    if not all(folder.stat().st_mode & stat.S_IXOTH for folder in python.parents):
        sys.exit(f"Only root can read {python.parent}. Give a Python that every user can run.")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def main():
    if os.geteuid() == 0:
        give_up_root()
    import numpy as np

    import ushapelet
    from dashboard_driver import Server
    from light_tab import visit

    assert Path(ushapelet.__file__).is_relative_to(sys.prefix)
    assert not any(os.access(place, os.W_OK) for place in (ushapelet.__path__[0], Path.home()))
    assert all(len(ushapelet.samples.load(name)) for name in ushapelet.samples.CATALOGUE)

    start = [COMMAND, "app", "--port", "0", "--no-browser"]
    with Server(command=start, USHAPELET_STATE="") as app:
        print(*visit(app.url, ["Search"], until=r"Best gap [\d.]+(?=.*Finished in)"))
        app.process.terminate()
        assert app.process.wait(60) == 0 and "Traceback" not in app.log, app.log

        file, out = app.temp / "trace.npy", app.temp / "out"
        np.save(file, np.array(ushapelet.samples.load("trace").series))
        search = [COMMAND, "search", file, "--length", "50", "--json", "--out", out]
        best = json.loads(subprocess.check_output(search, timeout=600))["best"]
        assert round(best["gap"], 3) == 0.753 and (out / "report.html").stat().st_size
    libraries = ", ".join(f"{name} {version(name)}" for name in ("panel", "numba", "numpy"))
    print(f"The installation works on Python {sys.version.split()[0]}, with {libraries}.")


if __name__ == "__main__":
    main()
