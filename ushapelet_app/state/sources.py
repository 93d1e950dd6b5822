"""Data, with what the page says about where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ushapelet
from ushapelet.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Source:
    """Immutable, so the tabs of one server can share the one that it was started with."""

    name: str
    data: Dataset
    summary: str
    notes: tuple[str, ...] = ()
    about: str = ""


def from_files(paths: Sequence[Path]) -> Source:
    reading = ushapelet.io.read(paths[0] if len(paths) == 1 else list(paths))
    name = paths[0].name if len(paths) == 1 else f"{len(paths):,} files"
    return Source(name, reading.data, reading.summary, tuple(reading.notes))


def from_sample(name: str) -> Source:
    sample = ushapelet.samples.CATALOGUE[name]
    data = ushapelet.samples.load(name)
    about = f"{sample.description} Credit: {sample.credit}."
    return Source(sample.title, data, data.describe(), about=about)
