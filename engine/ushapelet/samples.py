"""Data to try things on: a few small real sets, and generators."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import MappingProxyType

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.generators import cylinder_bell_funnel, hidden_patterns, power_demand, pure_tones
from ushapelet.timebase import TimeBase

__all__ = [
    "CATALOGUE",
    "Sample",
    "cylinder_bell_funnel",
    "hidden_patterns",
    "load",
    "power_demand",
    "pure_tones",
]


@dataclass(frozen=True)
class Sample:
    """An entry of the catalogue: a title, a sentence on what it is, and whom it is from."""

    title: str
    description: str
    credit: str
    make: Callable[[], Dataset] = field(repr=False)


def load(name: str) -> Dataset:
    """The sample of that name in `CATALOGUE`, such as "trace"."""
    sample = CATALOGUE.get(str(name).strip().lower().replace("-", "_"))
    if sample is None:
        raise InputError(f'There is no sample "{name}". Choose one of: {", ".join(CATALOGUE)}.')
    return sample.make()


def _folder() -> Path:
    """sample_data is inside the installed package, and at the root of a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "sample_data"
    return installed if installed.is_dir() else package.parents[1] / "sample_data"


def _read(
    name: str,
    *,
    ids: list[str] | None = None,
    classes: Mapping[int, str] | None = None,
    channels: list[str] | None = None,
    units: list[str] | None = None,
    rate: float | None = None,
) -> Dataset:
    with np.load(_folder() / f"{name}.npz", allow_pickle=False) as stored:
        series = np.split(stored["values"] / stored["divisor"], np.cumsum(stored["lengths"])[:-1])
        labels = stored.get("labels")
    if classes:
        labels = [classes[label] for label in labels]
    time = TimeBase(1 / rate) if rate else None
    return Dataset.from_series(
        series, ids=ids, labels=labels, channels=channels, units=units, time=time
    )


_UCR = "from the UCR Time Series Classification Archive (Dau et al.)"

CATALOGUE: Mapping[str, Sample] = MappingProxyType(
    {
        "trace": Sample(
            "Trace",
            "200 simulated instrument readings from a nuclear power plant, with four kinds of "
            "transient.",
            f"Davide Roverso, {_UCR}",
            partial(_read, "trace"),
        ),
        "gunpoint": Sample(
            "GunPoint",
            "200 tracks of an actor's hand, either drawing a replica gun or pointing a finger.",
            f"Chotirat Ann Ratanamahatana and Eamonn Keogh, {_UCR}",
            partial(
                _read, "gunpoint", classes={1: "Gun-Draw", 2: "Point"}, channels=["hand position"]
            ),
        ),
        "basic_motions": Sample(
            "Basic motions",
            "80 ten-second smartwatch recordings in six channels, of standing, walking, running "
            "and badminton.",
            "The UEA multivariate time series classification archive (Bagnall et al.)",
            partial(
                _read,
                "basic_motions",
                channels=[
                    f"{of} {axis}" for of in ("accelerometer", "gyroscope") for axis in "xyz"
                ],
                rate=10,
            ),
        ),
        "pickup_gesture": Sample(
            "Pick-up gestures",
            "100 series of unequal length, of ten people picking up a game controller.",
            f"Jože Guna, Iztok Humar and Matevž Pogačnik, {_UCR}",
            partial(_read, "pickup_gesture", channels=["acceleration z"]),
        ),
        "ecg": Sample(
            "Heartbeats (ECG)",
            "One five-minute ECG recording with normal and abnormal beats, to be cut into beats.",
            "MIT-BIH Arrhythmia Database, record 208 (Moody and Mark; PhysioNet)",
            partial(_read, "ecg", ids=["MIT-BIH 208"], channels=["MLII"], units=["mV"], rate=360),
        ),
        "speech": Sample(
            "Speech",
            "One seven-second sound recording of a sentence from Sense and Sensibility.",
            "A LibriVox reading, from CMU PocketSphinx's test data",
            partial(_read, "speech", ids=["speech"], channels=["sound"], rate=16_000),
        ),
        "cylinder_bell_funnel": Sample(
            "Cylinder, bell, funnel",
            "300 generated series, each with a noisy plateau, rise or fall.",
            "Generated here, after Naoki Saito (1994)",
            cylinder_bell_funnel,
        ),
        "hidden_patterns": Sample(
            "Hidden patterns",
            "300 generated series with one of three patterns somewhere in noise; a quarter hold "
            "none.",
            "Generated here",
            hidden_patterns,
        ),
        "pure_tones": Sample(
            "Five pure tones",
            "One generated sound of 100, 500, 1000, 2000 and 3000 Hz tones in turn, to learn "
            "kernels from.",
            "Generated here, after Heidari Kapourchali (2016)",
            pure_tones,
        ),
        "power_demand": Sample(
            "Power demand",
            "Half a year of an office's hourly load, generated, to be forecast or cut into days.",
            "Generated here",
            power_demand,
        ),
    }
)
