"""A study's numbers as text for a reader, and its separated signal as a file."""

import io
import math

import numpy as np
import pandas as pd

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import SIGNALS
from ushapelet.kernels.plan import AUDIO_RATE


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Text throughout. A column's numbers share their decimals; a dash is for none."""

    def column(cells: pd.Series) -> list[str]:
        if cells.dtype.kind != "f":
            return [f"{cell:,}" if cells.dtype.kind == "i" else str(cell) for cell in cells]
        usual = cells[cells != 0].abs().median()
        places = max(2 - math.floor(math.log10(usual)), 0) if usual > 0 else 1
        layout = f"z,.{min(places, 3)}f" if places <= 4 else ".2g"
        small = ".2g" if str(cells.name).partition(",")[0] == "p" else layout
        return ["–" if np.isnan(cell) else format(cell, small) for cell in cells]

    return pd.DataFrame({name: column(cells) for name, cells in table.items()})


def is_sound(result: StudyResult) -> bool:
    return (result.settings["rate"] or 0) >= AUDIO_RATE


def as_wav(result: StudyResult, name: str) -> bytes:
    """One of `SIGNALS`. All of them share one volume."""
    import soundfile

    loudest = max(np.nanmax(np.abs(result.arrays[one])) for one in SIGNALS)
    sound, file = 0.9 * np.nan_to_num(result.arrays[name]) / loudest, io.BytesIO()
    soundfile.write(file, sound, round(result.settings["rate"]), format="WAV")
    return file.getvalue()


def separated_file(result: StudyResult) -> tuple[str, bytes]:
    """A name and content: sound as WAV, and other data as a table of all three signals."""
    if is_sound(result):
        return "separated.wav", as_wav(result, "separated")
    table = pd.DataFrame({name: result.arrays[name] for name in SIGNALS}).rename_axis("sample")
    return "separated.csv", table.to_csv(lineterminator="\n").encode()
