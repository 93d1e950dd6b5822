"""Reconstruction, noise, auditory filters and the hearing measures, on real sound."""

import numpy as np
import soundfile
from scipy import signal

from common import parser_with_data, print_header, print_row
from ushapelet import Dataset, TimeBase, samples
from ushapelet.evaluation import auditory, hearing, noise, reconstruction
from ushapelet.evaluation.dictionaries import RANDOM
from ushapelet.evaluation.noises import NOISES
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet.workers import drain

RATE = 16_000
# The edges, in Hz, of the band that is taken out of the speech.
REMOVED = ((4000, 7990), (2000, 7990), (1000, 7990), (10, 1000), (500, 2000))


def read(file, to=RATE):
    values, rate = soundfile.read(file, always_2d=True)
    values = signal.resample_poly(values.mean(axis=1), to, rate)
    return values / values.std()


def sounds(series, labels=None, rate=RATE):
    return Dataset.from_series(series, labels=labels, time=TimeBase(1 / rate))


def text(cell):
    if not isinstance(cell, float):
        return cell
    return "" if np.isnan(cell) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def show(table):
    print_header(*table.columns)
    for row in table.itertuples(index=False):
        print_row(*map(text, row))
    print()


def rebuilt(folder, speech):
    """Scored on later speech of the same speakers, and then on a speaker who is new."""
    digits = sorted(folder.glob("speech_fsdd/*_[01].wav"))
    names = sorted({file.stem.split("_")[1] for file in digits})
    voices = [np.concatenate([read(f, 8000) for f in digits if name in f.stem]) for name in names]
    cases = {"Bundled sentence": (samples.load("speech"), None)}
    for corpus, series, rate in (("Readers", speech, RATE), ("Digits", voices, 8000)):
        parts = zip(*(np.split(one, [round(0.7 * len(one))]) for one in series), strict=True)
        cases[f"{corpus}, last 30%"] = tuple(sounds(part, rate=rate) for part in parts)
        for held in range(3):
            parts = series[:held] + series[held + 1 :], [series[held]]
            cases[f"{corpus}, new speaker {held + 1}"] = tuple(sounds(p, rate=rate) for p in parts)
    methods = list(METHOD_NAMES.values())
    print_header("Scored on", *methods, "Random", "Each leads up to")
    for case, (train, test) in cases.items():
        curves = drain(reconstruction(train, test=test)).tables["curves"]
        snr = curves.pivot(index="events_per_1000", columns="method", values="snr_db")
        leads = snr[methods].gt(snr[RANDOM], axis=0).cummin()
        cells = (" / ".join(f"{snr[m][n]:.1f}" for n in (10, 50, 200)) for m in (*methods, RANDOM))
        print_row(case, *cells, " / ".join(str(leads.index[leads[m]].max()) for m in methods))
    print()


def separated(speech):
    """Learned from two readers, and scored on the third."""
    train, test = sounds(speech[:2]), sounds(speech[2:])
    results = {kind: drain(noise(train, test=test, noise=kind)) for kind in NOISES}
    table = results["white"].tables["summary"].drop(columns="SNR after cleaning (dB)")
    for kind, one in results.items():
        table[f"SNR, {kind}"] = one.tables["summary"]["SNR after cleaning (dB)"]
    show(table)
    white = results["white"].tables["sparseness"].query("noise == 'white'")
    least = white["nss"][white["method"] != RANDOM].min()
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
    rebuilt(recordings, readings)
    separated(readings)
    filters(recordings, readings)
    bands(readings)
