"""32 kernels of 20 ms from 4 minutes of speech, and from a tenth and ten times as much."""

import resource
import sys
import time

import numpy as np
import soundfile
from scipy.signal import resample_poly

import ushapelet
from common import parser_with_data, print_header, print_row
from ushapelet.workers import drain

if __name__ == "__main__":
    files = sorted(
        (parser_with_data(__doc__).parse_args().data / "recordings/speech_fsdd").glob("*.wav")
    )
    np.random.default_rng(0).shuffle(files)
    speech = np.concatenate([soundfile.read(file, dtype="float32")[0] for file in files])
    drain(ushapelet.learn(speech[:4000], "sparse", 2, 20))  # compiles
    print_header("Speech", "Seconds", "CPU seconds", "Times real time", "Explained", "Peak MB")
    for rate, seconds in ((8000, 24), (8000, 240), (16_000, 240), (8000, 2400)):
        signal = np.resize(resample_poly(speech, rate // 8000, 1), rate * seconds)
        data = ushapelet.Dataset.from_series([signal], time=ushapelet.TimeBase(1 / rate))
        start, cpu = time.perf_counter(), time.process_time()
        result = drain(ushapelet.learn(data, "sparse", 32, "20 ms"))
        took, cpu = time.perf_counter() - start, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak >> (20 if sys.platform == "darwin" else 10)
        name = f"{seconds} s at {rate // 1000} kHz"
        print_row(name, took, cpu, round(seconds / took), f"{result.explained:.1%}", megabytes)
