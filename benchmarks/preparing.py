"""Peak detection against annotated beats, and the cost of preparing long recordings.

Usage: python benchmarks/preparing.py FOLDER_WITH_MIT_BIH_RECORDS
"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import wfdb

from ushapelet import Dataset, TimeBase, prepare, samples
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


for path in sorted(Path(sys.argv[1]).glob("*.atr")):
    name = str(path.with_suffix(""))
    record, notes = wfdb.rdrecord(name), wfdb.rdann(name, "atr")
    beats = notes.sample[np.isin(notes.symbol, list("NLRBAaJSVrFejnE/fQ"))]
    for lead, signal in zip(record.sig_name, record.p_signal.T, strict=True):
        found = detect_peaks(signal).positions
        hits = matches(found, beats, 0.15 * record.fs)
        print(
            f"{path.stem} {lead}: {len(beats)} beats, sensitivity {hits / len(beats):.2%}, "
            f"precision {hits / len(found):.2%}"
        )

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
