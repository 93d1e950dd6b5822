"""Input files of any size, from seeded generators or from recordings in the data folder."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import soundfile
import wfdb
from scipy.signal import iirpeak, lfilter, resample_poly

import ushapelet

# No test, sample or other benchmark has this seed.
SEED = 8_675_309


def patterns(path: Path, count: int, size: int) -> Path:
    """Three patterns and a background, in noise. A CSV file has their labels too."""
    data = ushapelet.samples.hidden_patterns(
        count, size, pattern_length=min(size // 5, 1000), random_state=SEED
    )
    values = data.values.reshape(count, size)
    if path.suffix == ".npy":
        np.save(path, values)
    else:
        columns = {f"t{place}": column.round(4) for place, column in enumerate(values.T)}
        pyarrow.csv.write_csv(pa.table({"label": data.labels.astype(str)} | columns), path)
    return path


def pulses(path: Path, size: int) -> Path:
    """A recording at 100 Hz of a pulse about every second, with one in ten of another shape."""
    rng, span = np.random.default_rng(SEED), np.linspace(-1, 1, 40)
    places = np.cumsum(rng.integers(85, 115, size // 85))
    values = rng.normal(0, 0.03, size)
    for place in places[places < size - len(span)]:
        width, ripple = (0.3, 0.5) if rng.random() < 0.1 else (0.12, 0.15)
        shape = np.exp(-((span / width) ** 2)) + ripple * np.sin(np.pi * span)
        values[place : place + len(span)] += shape
    columns = {"time (s)": np.arange(size) / 100, "pressure": values.round(4)}
    pyarrow.csv.write_csv(pa.table(columns), path)
    return path


def voices(folder: Path, subjects: Path, seconds: float) -> None:
    """Four speakers at 4 kHz, each a buzz through resonances that change, and their hearing."""
    rng, rate, losses = np.random.default_rng(SEED), 4000, (10, 35, 60, 90)
    syllable = np.hanning(rate // 4)
    for loss in losses:
        parts = []
        for _ in range(round(4 * seconds)):
            part = syllable * (np.arange(len(syllable)) % rng.integers(25, 45) == 0)
            for tone in rng.uniform((300, 900), (700, 1800 - 5 * loss)):
                part = lfilter(*iirpeak(tone, 6, rate), part)
            parts.append(0.5 * part / np.abs(part).max() + rng.normal(0, 0.003, len(part)))
        (speaker := folder / f"s{loss}").mkdir(parents=True)
        soundfile.write(speaker / f"talk{loss}.wav", np.concatenate(parts), rate)
    subjects.write_text("speaker,PTA\n" + "".join(f"s{loss},{loss}\n" for loss in losses))


def ecg(data: Path, header: Path, seconds: float) -> list[Path]:
    """MIT-BIH record 203 over and over, with a little noise so that no two beats are the same."""
    record = wfdb.rdrecord(data / "recordings" / "mitdb" / "203", physical=False)
    values = np.resize(record.d_signal.astype(np.int16), (round(seconds * record.fs), 2))
    values += np.random.default_rng(SEED).integers(-3, 4, values.shape, np.int16)
    values.astype("<i2").tofile(signals := header.with_suffix(".dat"))
    leads = (f"{signals.name} 16 200(1024)/mV 16 0 0 0 0 {lead}\n" for lead in record.sig_name)
    header.write_text(f"{header.stem} 2 {record.fs} {len(values)}\n{''.join(leads)}")
    return [header, signals]


def speech(data: Path, path: Path, seconds: float) -> Path:
    return _collage(data / "recordings" / "speech_fsdd", path, seconds, 16_000)


def sound(data: Path, path: Path, seconds: float) -> Path:
    return _collage(data / "recordings" / "esc10", path, seconds, 44_100)


def _collage(folder: Path, path: Path, seconds: float, rate: int) -> Path:
    """A folder's clips, drawn at random and each at a random volume."""
    files = sorted(file for kind in ("wav", "ogg") for file in folder.rglob(f"*.{kind}"))
    clips = [resample_poly(clip, rate, own) for clip, own in map(soundfile.read, files)]
    rng, left = np.random.default_rng(SEED), round(seconds * rate)
    with soundfile.SoundFile(path, "w", rate, 1) as out:
        while left:
            clip = clips[rng.integers(len(clips))][:left]
            out.write((rng.uniform(0.4, 0.9) * clip).clip(-1, 1))
            left -= len(clip)
    return path
