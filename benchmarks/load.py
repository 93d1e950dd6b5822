"""Time and peak memory of ushapelet.load on large CSV files, against pandas.read_csv.

    python benchmarks/load.py FOLDER [--megabytes 200] [--shapes wide tall]

The files are written to FOLDER on the first run. Memory is the rise in peak resident size in a
fresh process after its imports, so the script needs Linux.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

SAMPLES = 1000
REPEATS = 5


def wide(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    frame = pd.DataFrame(random.normal(size=(count, SAMPLES)).round(6)).add_prefix("t")
    frame.insert(0, "label", random.integers(4, size=count))
    return frame


def column(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    return pd.DataFrame({"value": random.normal(size=count * SAMPLES).round(6)})


def tall(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    frame = pd.DataFrame(random.normal(size=(count * SAMPLES, 4)).round(6), columns=list("abcd"))
    seconds = np.arange(first * SAMPLES, (first + count) * SAMPLES)
    frame.insert(0, "time", pd.to_datetime(1_600_000_000 + seconds, unit="s"))
    return frame


def long(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    ids = np.repeat([f"s{number}" for number in range(first, first + count)], SAMPLES)
    keys = pd.DataFrame({"id": ids, "time": np.tile(np.arange(SAMPLES), count)})
    return keys.join(column(random, first, count))


def shuffled(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    return long(random, first, count).sample(frac=1, random_state=random)


def gappy(random: np.random.Generator, first: int, count: int) -> pd.DataFrame:
    return tall(random, first, count).drop(index=range(500, 510))


SHAPES = {shape.__name__: shape for shape in (wide, column, tall, gappy, long, shuffled)}


def write(path: Path, shape: str, size: float) -> None:
    random = np.random.default_rng(0)
    with path.open("w", newline="") as file:
        first = 0
        while file.tell() < size:
            SHAPES[shape](random, first, 100).to_csv(file, index=False, header=not first)
            first += 100


def peak_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def measure(path: Path) -> dict[str, float]:
    import ushapelet.io.tables.text
    from ushapelet.io import read

    before = peak_bytes()
    size = ushapelet.io.read(path).data.values.nbytes
    memory = (peak_bytes() - before) / size
    readers = {"ours": lambda: read(path), "pandas": lambda: pd.read_csv(path)}
    best = dict.fromkeys(readers, np.inf)
    for _ in range(REPEATS):
        for name, reader in readers.items():
            start = time.perf_counter()
            reader()
            best[name] = min(best[name], time.perf_counter() - start)
    return {**best, "memory": memory, "arrays": size / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--one", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        print(json.dumps(measure(args.folder)))
        return
    args.folder.mkdir(parents=True, exist_ok=True)
    print(f"pandas {pd.__version__}; best of {REPEATS}")
    print("shape       load  read_csv  ratio    arrays  peak/arrays")
    for shape in args.shapes:
        path = args.folder / f"{shape}_{args.megabytes}.csv"
        if not path.exists():
            write(path, shape, args.megabytes * 1e6)
        one = json.loads(subprocess.check_output([sys.executable, __file__, path, "--one"]))
        print(
            f"{shape:9} {one['ours']:5.2f} s {one['pandas']:6.2f} s "
            f"{one['ours'] / one['pandas']:6.2f} {one['arrays']:6.0f} MB {one['memory']:9.2f}"
        )


if __name__ == "__main__":
    main()
