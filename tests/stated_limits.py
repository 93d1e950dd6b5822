"""Each limit that the manual states, with input of any size for it, and a capped process to try it.

For Linux. tests/test_limits.py tries the quick ones, and benchmarks/endurance.py all.
"""

import os
import re
import time
import wave
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ushapelet
import voices
from ushapelet import prepare
from ushapelet.workers import drain

_PIECE = 1 << 24


class Limit(NamedTuple):
    """`use` takes `size` or, if there is a `make`, the file that it makes of that size.

    step    from the limit to the nearest size that is refused
    cause   what the refusal says
    memory  the cap for the size at the limit, in GB
    quick   which of the two sizes, "at" and "past", take only a moment
    """

    size: int
    cause: str
    use: Callable
    make: Callable | None = None
    step: int = 1
    memory: float = 1
    quick: str = "past"


class Outcome(NamedTuple):
    refusal: str | None
    cpu_seconds: float
    megabytes: int


def capped_process():
    return ProcessPoolExecutor(1, get_context("spawn"), _keep_to_two_cores)


def attempt(process, name, past, folder, cpu_seconds):
    """Past the limit, the cap on memory is 1 GB. A process that exceeds its time is ended."""
    limit = LIMITS[name]
    size = limit.size + past * limit.step
    given = limit.make(size, folder) if limit.make else size
    return process.submit(_capped, name, given, 1 if past else limit.memory, cpu_seconds).result()


def _keep_to_two_cores():
    """Each thread has a stack and buffers, which count towards the cap."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


def _capped(name, given, gigabytes, cpu_seconds):
    import resource

    began, held = time.process_time(), _status("VmData")
    caps = {resource.RLIMIT_DATA: held + gigabytes * 1e9, resource.RLIMIT_CPU: began + cpu_seconds}
    for kind, cap in caps.items():
        resource.setrlimit(kind, (int(cap), resource.getrlimit(kind)[1]))
    refusal = None
    try:
        LIMITS[name].use(given)
    except ushapelet.InputError as error:
        refusal = str(error)
    return Outcome(refusal, time.process_time() - began, _status("VmHWM") // 10**6)


def _status(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def _noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def _npy(size, folder):
    """Most of it is a hole, which takes no room on the disk."""
    values = np.lib.format.open_memmap(folder / "x.npy", "w+", float, ((size - 128) // 8,))
    values[:1000] = _noise(1000)
    return folder / "x.npy"


def _wav(samples, folder):
    with (folder / "x.wav").open("wb") as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 1, 48_000, 0, "NONE", ""))
        for place, size in (4, 36 + samples), (40, samples):
            file.seek(place)
            file.write(size.to_bytes(4, "little"))
        file.truncate(44 + samples)
    return folder / "x.wav"


def _zip(size, folder, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "x.zip", "w", method) as archive:
        archive.write(_npy(size, folder), "x.npy")
    return folder / "x.zip"


def _many_files(count, folder):
    with zipfile.ZipFile(folder / "x.zip", "w") as archive:
        for number in range(count):
            archive.writestr(f"{number}.csv", "0.5\n1.5\n0.25\n1.25\n" * 4)
    return folder / "x.zip"


def _csv(cells, folder, width=None):
    width = width or cells
    line = (b"1,.5," * width)[: 5 * (width // 2) + 2 * (width % 2) - 1] + b"\n"
    with (folder / "x.csv").open("wb") as file:
        file.writelines([line] * max(cells // width, 2))
    return folder / "x.csv"


def _parquet(cells, folder):
    import pyarrow as pa
    from pyarrow import parquet

    rows = pa.table(dict.fromkeys(map(str, range(100)), np.tile([0.5, 1.5], 5000)))
    with parquet.ParquetWriter(folder / "x.parquet", rows.schema) as file:
        for _ in range(cells // 10**6):
            file.write(rows)
    return folder / "x.parquet"


def _mat(values, folder):
    from scipy.io import savemat

    savemat(folder / "x.mat", {"x": np.zeros(values, np.float32)})
    return folder / "x.mat"


def _xlsx(cells, folder):
    import xlsxwriter

    with xlsxwriter.Workbook(folder / "x.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row in (*range(10), cells // 1000 - 1):
            sheet.write_row(row, 0, _noise(1000))
    return folder / "x.xlsx"


def _load(file):
    """Not the function itself, whose import would count before the caps are set."""
    ushapelet.load(file)


def _cut(count):
    prepare.CutWindows(4, 1).apply(ushapelet.Dataset.from_series([_noise(count + 3)]))


def _enlarge(values):
    slow = [_noise(values // 1000).astype(np.float32)]
    prepare.Resample("1000 Hz").apply(
        ushapelet.Dataset.from_series(slow, time=ushapelet.TimeBase(1))
    )


def _upload(sizes):
    from ushapelet_app.state.uploads import Uploads

    uploads = Uploads()
    uploads.begin([(f"{number}.csv", size) for number, size in enumerate(sizes)])
    while not uploads.feed(bytes(_PIECE)):
        pass
    assert [path.stat().st_size for path in uploads.finish()] == sizes
    uploads.close()


def _save_and_open(file):
    from ushapelet_app.project import Project, open_project, save_project
    from ushapelet_app.work.sources import Source

    values = np.load(file, mmap_mode="r")
    saved, data = file.with_suffix(".ushapelet"), ushapelet.Dataset.from_series([values])
    save_project(Project(Source("x", data, "")), saved)
    assert open_project(saved).data.values.size == values.size


def _project_text(size, folder):
    from ushapelet_app.project import Project, save_project
    from ushapelet_app.work.sources import from_sample

    save_project(Project(from_sample("trace")), folder / "small.ushapelet")
    with (
        zipfile.ZipFile(folder / "small.ushapelet") as small,
        zipfile.ZipFile(folder / "x.ushapelet", "w") as padded,
    ):
        text = sum(one.file_size for one in small.infolist() if one.filename.endswith(".json"))
        for name in small.namelist():
            padded.writestr(
                name, small.read(name) + b" " * (size - text) * (name == "project.json")
            )
    return folder / "x.ushapelet"


def _open(file):
    from ushapelet_app.project import open_project

    open_project(file)


def _search(series=8, length=8):
    drain(ushapelet.search(_noise(series, 32), length))


def _learn(count=1, length=16):
    drain(ushapelet.learn(_noise(40_000), n_kernels=count, length=length, max_rounds=3))


def _study(name, data, **settings):
    drain(ushapelet.evaluation.evaluate(name, data, **settings))


def _predict(**settings):
    _study("prediction", np.sin(np.arange(20_000) / 5) + _noise(20_000) / 5, **settings)


def _hear(study, labels, seconds=1, rate=voices.RATE):
    sounds = [voices.voice([400, 900], seed, seconds) for seed in range(labels)]
    time_base, names = ushapelet.TimeBase(1 / rate), list(map(str, range(labels)))
    _study(study, ushapelet.Dataset.from_series(sounds, labels=names, time=time_base), n_kernels=4)


_BOTH = "at past"
LIMITS = {
    "bytes of a file": Limit(8 * 10**9, "8,000,000,000 bytes", _load, _npy, 8, 4),
    "samples": Limit(2 * 10**9, "2,000,000,000 samples", _load, _wav),
    "unpacked bytes": Limit(
        4 * 10**9, "4,000 MB", _load, partial(_zip, method=zipfile.ZIP_STORED), 8, quick=""
    ),
    "unpacked bytes, packed tightly": Limit(250 * 10**6, "250 MB", _load, _zip, 8),
    "files in an archive": Limit(100_000, "100,000 files", _load, _many_files, memory=3),
    "cells of a text table": Limit(
        500 * 10**6, "500,000,000 cells", _load, partial(_csv, width=1000), 1000, 6, quick=""
    ),
    "cells of Parquet": Limit(500 * 10**6, "000,000 cells", _load, _parquet, 10**6, 8, quick=""),
    "values of MATLAB": Limit(500 * 10**6, "500,000,000 values", _load, _mat, memory=6, quick=""),
    "cells of a sheet": Limit(50 * 10**6, "50,000,000 cells", _load, _xlsx, 1000, memory=4),
    "columns": Limit(2 * 10**6, "2,000,000 columns", _load, _csv, memory=4),
    "series of a cut": Limit(5 * 10**6, "limit is 5,000,000", _cut, memory=2),
    "values of a step": Limit(500 * 10**6, "limit is 500,000,000", _enlarge, None, 2000, 8),
    "bytes of an upload": Limit(1 << 30, "up to 1 GB", lambda size: _upload([size])),
    "files of an upload": Limit(100_000, "100,000 files", lambda count: _upload([1] * count)),
    "bytes of a project": Limit(3_999_000_000, "4 GB", _save_and_open, _npy, 10**6, 6, quick=""),
    "text of a project": Limit(500 * 10**6, "500 MB", _open, _project_text, memory=2, quick=""),
    "fewest series": Limit(4, "only 3 series", _search, step=-1, quick=_BOTH),
    "shortest window": Limit(3, "too short", lambda n: _search(length=n), step=-1, quick=_BOTH),
    "kernels": Limit(512, "to 512", _learn, memory=2),
    "shortest kernel": Limit(3, "too short", partial(_learn, 1), step=-1, quick=_BOTH),
    "longest kernel": Limit(8192, "8,192", partial(_learn, 1)),
    "kernels of 4,096 samples": Limit(64, "64 or fewer", partial(_learn, length=4096), memory=6),
    "steps ahead": Limit(500, "to 500", lambda steps: _predict(horizon=steps)),
    "kernel length for prediction": Limit(512, "512", lambda size: _predict(length=size)),
    "kinds of sound": Limit(12, "up to 12", partial(_hear, "auditory")),
    "speakers": Limit(200, "up to 200 speakers", partial(_hear, "hearing", seconds=2)),
    "lowest rate of sound": Limit(4000, "4,000 Hz", partial(_hear, "auditory", 1, 1), step=-1),
}
