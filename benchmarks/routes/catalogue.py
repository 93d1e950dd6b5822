"""The features, the input of each, and what it builds on."""

from collections.abc import Collection
from typing import NamedTuple

SERIES, SECOND, RECORDING, VOICES = "series.csv", "second.csv", "recording.csv", "voices"
SUBJECTS, PROJECT = "subjects.csv", "work.ushapelet"


class Taken(NamedTuple):
    """`memory` is the process's peak meanwhile, in MB."""

    seconds: float
    memory: float


class Feature(NamedTuple):
    file: str
    needs: str = ""


STUDIES = {
    **dict.fromkeys(("advice", "classification"), SERIES),
    **dict.fromkeys(("prediction", "structure"), RECORDING),
    **dict.fromkeys(("reconstruction", "noise", "auditory", "hearing", "subjects"), VOICES),
}
# In the order of doing them, so the exports and the project hold the clustering alone.
FEATURES = {
    "start-up": Feature(SERIES),
    "load": Feature(SERIES, "start-up"),
    "cluster": Feature(SERIES, "load"),
    "figure": Feature(SERIES, "cluster"),
    "report": Feature(SERIES, "cluster"),
    "export": Feature(SERIES, "report"),
    "save": Feature(SERIES, "cluster"),
    "open": Feature(SERIES, "save"),
    "assign": Feature(SERIES, "open"),
    "search": Feature(SERIES, "load"),
    "prepare": Feature(RECORDING, "start-up"),
    "learn": Feature(VOICES, "start-up"),
    **{study: Feature(file, "start-up") for study, file in STUDIES.items()},
}


def with_needs(wanted: Collection[str]) -> list[str]:
    needs = {FEATURES[name].needs for name in wanted} - {"", *wanted}
    return with_needs({*wanted, *needs}) if needs else [name for name in FEATURES if name in wanted]
