"""Reconstruction, noise, auditory filters and the hearing measures, on real sound."""

import numpy as np
import soundfile
from scipy import signal

from common import parser_with_data, print_header, print_row
from ushapelet import Dataset, TimeBase
from ushapelet.evaluation import auditory, hearing, noise, reconstruction
from ushapelet.evaluation.noises import NOISES
from ushapelet.workers import drain

RATE = 16_000
# The edges, in Hz, of the band that is taken out of the speech.
REMOVED = ((4000, 7990), (2000, 7990), (1000, 7990), (10, 1000), (500, 2000))


def read(file):
    values, rate = soundfile.read(file, always_2d=True)
    values = signal.resample_poly(values.mean(axis=1), RATE, rate)
    return values / values.std()


def sounds(series, labels=None):
    return Dataset.from_series(series, labels=labels, time=TimeBase(1 / RATE))


def show(table):
    print_header(*table.columns)
    for row in table.itertuples(index=False):
        print_row(*("" if cell != cell else cell for cell in row))
    print()


def tasks(speech):
    """Learned from two readers, and scored on the third."""
    train, test = sounds(speech[:2]), sounds(speech[2:])
    result = drain(reconstruction(train, test=test))
    show(result.tables["summary"])
    snr = result.tables["curves"].pivot(index="events_per_1000", columns="method", values="snr_db")
    lead = snr.drop(columns="Random kernels").sub(snr["Random kernels"], axis=0)
    print(f"Least lead over random kernels, at any budget: {lead.min(axis=None):.1f} dB\n")
    results = {kind: drain(noise(train, test=test, noise=kind)) for kind in NOISES}
    table = results["white"].tables["summary"].drop(columns="SNR after cleaning (dB)")
    for kind, one in results.items():
        table[f"SNR, {kind}"] = one.tables["summary"]["SNR after cleaning (dB)"]
    show(table)
    white = results["white"].tables["sparseness"].query("noise == 'white'")
    least = white["nss"][white["method"] != "Random kernels"].min()
    print(f"Least NSS for white noise, of any method at any tolerance: {least:.3f}\n")


def filters(folder, speech):
    kinds = {
        "Speech": speech,
        "Animals": [read(file) for file in sorted(folder.glob("animals/*.ogg"))],
        "Environment": [
            read(sorted((folder / "esc10" / kind).iterdir())[take])
            for kind in ("rain", "sea_waves", "fire_crackling", "clock_tick")
            for take in range(2)
        ],
    }
    labels = [kind for kind, series in kinds.items() for _ in series]
    data = sounds([one for series in kinds.values() for one in series], labels)
    show(drain(auditory(data)).tables["summary"])


def bands(speech):
    """The second half of each reading, whole or filtered, against the first halves."""
    first, second = (
        np.concatenate([np.array_split(one, 2)[half] for one in speech]) for half in (0, 1)
    )
    versions = {"Nothing removed": second}
    for low, high in REMOVED:
        stop = signal.butter(8, (low, high), "bandstop", fs=RATE, output="sos")
        versions[f"Without {low} to {high} Hz"] = signal.sosfiltfilt(stop, second)
    result = drain(hearing(sounds(versions.values(), list(versions)), reference=sounds([first])))
    show(result.tables["summary"])


if __name__ == "__main__":
    recordings = parser_with_data(__doc__).parse_args().data / "recordings"
    readings = [read(file) for file in sorted(recordings.glob("speech_librispeech/*.ogg"))]
    tasks(readings)
    filters(recordings, readings)
    bands(readings)
