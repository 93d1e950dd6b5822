"""Peak detection against annotated beats, and the cost of preparing long recordings.

    python benchmarks/preparing.py DATA

The MIT-BIH records are read from DATA/recordings/mitdb.
"""

import time
import tracemalloc
from pathlib import Path

import numpy as np

from common import parser_with_data
from ushapelet import Dataset, TimeBase, load, prepare, samples
from ushapelet.prepare.peaks import detect_peaks


def matches(found: np.ndarray, marked: np.ndarray, tolerance: float) -> int:
    """Pairs within the tolerance, each position used once."""
    i = j = count = 0
    while i < len(found) and j < len(marked):
        paired, early = abs(found[i] - marked[j]) <= tolerance, found[i] < marked[j]
        i, j, count = i + (paired or early), j + (paired or not early), count + paired
    return count


def cost(name: str, step: prepare.Step, data: Dataset) -> None:
    tracemalloc.start()
    began = time.perf_counter()
    step.apply(data)
    seconds, peak = time.perf_counter() - began, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name}: {step.describe()} {seconds:.2f} s, {peak / 1e6:.0f} MB")


def detection(header: Path) -> None:
    record = load(header)
    assert record.events is not None and record.time
    events = record.events
    beats = events["sample"][events["symbol"].isin(list("NLRBAaJSVrFejnE/fQ"))].to_numpy()
    for channel, lead in enumerate(record.channels):
        found = detect_peaks(record.signal(0, channel)).positions
        hits = matches(found, beats, 0.15 * record.time.rate)
        print(
            f"{header.stem} {lead}: {len(beats)} beats, sensitivity {hits / len(beats):.2%}, "
            f"precision {hits / len(found):.2%}"
        )


def costs() -> None:
    day = Dataset.from_series([np.tile(samples.load("ecg").series[0], 288)], time=TimeBase(1 / 360))
    for step in (
        prepare.CutAtPeaks(),
        prepare.CutWindows("10 s"),
        prepare.Detrend("1 s"),
        prepare.Resample("100 Hz"),
    ):
        cost("24 h of ECG", step, day)
    sound = np.resize(samples.load("speech").series[0].astype(np.float32), 44_100 * 3600)
    for step in (prepare.Mfcc(), prepare.Envelope()):
        cost("1 h of sound", step, Dataset.from_series([sound], time=TimeBase(1 / 44_100)))


def main() -> None:
    parser = parser_with_data(__doc__)
    folder = parser.parse_args().data / "recordings" / "mitdb"
    headers = sorted(folder.glob("*.hea"))
    if not headers:
        parser.error(f"{folder} holds no WFDB record")
    for header in headers:
        detection(header)
    costs()


if __name__ == "__main__":
    main()
