"""A table of subjects: their audiograms, speech scores and ages of onset, as people write it."""

import re
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.errors import InputError
from ushapelet.evaluation.results import OF_HEARING
from ushapelet.io.problems import about, listed, quoted

_WORDS = {
    "pta": r"\bpta\d?\b|pure tone",
    "speech_score": r"azbio|score|speech",
    "onset": r"onset",
    "group": r"\bgroup\b",
}
_TONE = re.compile(r"(?:[a-z]+ )*?(\d+(?:[.,]\d+)?) ?(k?)(?: ?hz)?(?: [a-z]+)*")
_EARS = {"left": r"\b(l|le|left)\b", "right": r"\b(r|re|right)\b"}
_PTA_TONES = (500, 1000, 2000)
# The highest pure-tone average of each group, in dB.
_GROUPS = {"Normal hearing": 25, "Moderate loss": 70, "Severe loss": np.inf}


def read_subjects(source: Any, speakers: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From a file or a DataFrame, the rows of these speakers, and their audiograms.

    The first has `speaker`, `pta`, `speech_score`, `onset` and `group`; the second `speaker`,
    `ear`, `frequency` and `threshold`.
    """
    table = source if isinstance(source, pd.DataFrame) else _read(source)
    table = table.set_axis([str(name) for name in table.columns], axis=1)
    table = table.loc[:, ~table.columns.duplicated()].dropna(how="all")
    table = _of_speakers(table, speakers)
    words = {name: _words(name) for name in table}
    rows = [
        pd.DataFrame({"ear": _ear(text), "frequency": tone, "threshold": _numbers(table[name])})
        for name, text in words.items()
        if (tone := _tone(text))
    ]
    blank = pd.DataFrame({"ear": pd.Series(dtype=str), "frequency": [], "threshold": []})
    audiograms = pd.concat(rows or [blank]).rename_axis("speaker").reset_index().dropna()
    named = {
        key: [name for name, text in words.items() if re.search(pattern, text) and not _tone(text)]
        for key, pattern in _WORDS.items()
    }
    found = pd.DataFrame(np.nan, table.index, list(OF_HEARING))
    for key in filter(named.get, OF_HEARING):
        if key != "pta" and len(named[key]) > 1:
            raise InputError(
                f"{listed(named[key], 3)} could each be the {OF_HEARING[key].lower()}. Keep one."
            )
        found[key] = table[named[key]].apply(_numbers).min(axis=1)  # the better ear
    found["pta"] = found["pta"].fillna(_pure_tone_average(audiograms))
    if found.isna().all(axis=None):
        raise InputError(
            'The table of subjects needs a column "PTA", "speech score" or "age of onset", or an '
            'audiogram in columns such as "500 Hz". Name its columns so.'
        )
    bands = pd.cut(found["pta"], [-np.inf, *_GROUPS.values()], labels=list(_GROUPS))
    groups = table[named["group"][0]] if named["group"] else bands
    found["group"] = [("" if pd.isna(group) else str(group).strip()) for group in groups]
    return found.rename_axis("speaker").reset_index(), audiograms


def _read(source: Any) -> pd.DataFrame:
    from ushapelet.io.files import find_files
    from ushapelet.io.formats import read_table
    from ushapelet.io.options import ReadOptions

    if not isinstance(source, str | PathLike):
        raise InputError(
            "This study needs a table of subjects: a row for each speaker, with an audiogram or "
            "pure-tone average, a speech score and the age of onset. Give one."
        )
    with ExitStack() as scratch, about(Path(source).name):
        table = read_table(find_files([Path(source)], scratch).files[0].path, ReadOptions())
        columns = {name: table.texts(column) for column, name in enumerate(table.names)}
    return pd.DataFrame(columns)


def _of_speakers(table: pd.DataFrame, speakers: list[str]) -> pd.DataFrame:
    """The rows of these speakers, found by the column that names most of them."""

    def key(name: Any) -> str:
        text = str(name).strip().casefold()
        return str(int(float(text))) if re.fullmatch(r"\d{1,15}(\.0)?", text) else text

    own = {key(name): name for name in speakers}
    if table.index.name or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index()
    matched = {name: table[name].map(key).map(own) for name in table}
    column = max(matched, key=lambda name: matched[name].nunique(), default=None)
    if column is None or matched[column].isna().all():
        raise InputError(
            f"No column of the table of subjects names the speakers, who are "
            f"{listed(speakers, 3)}. Give each row the name of its speaker."
        )
    names = matched[column].dropna()
    if names.duplicated().any():
        twice = quoted(names[names.duplicated()].iloc[0])
        raise InputError(f"The table of subjects has several rows for {twice}. Keep one.")
    return table.loc[names.index].drop(columns=column).set_axis(names.tolist())


def _words(name: str) -> str:
    """Such as "l 500 hz" for "L500_Hz"."""
    spaced = re.sub(r"(?<=[a-z])(?=\d\d\d)|(?<=\d)(?=[a-z])", " ", name.casefold())
    return " ".join(re.findall(r"[a-z0-9.,]+", spaced))


def _tone(words: str) -> float | None:
    match = _TONE.fullmatch(words)
    if not match or re.search(_WORDS["pta"], words):
        return None
    hertz = float(match[1].replace(",", ".")) * (1000 if match[2] else 1)
    return hertz if 100 <= hertz <= 20_000 else None


def _ear(words: str) -> str:
    return next((ear for ear, pattern in _EARS.items() if re.search(pattern, words)), "")


def _numbers(cells: pd.Series) -> pd.Series:
    def number(speaker: str, cell: Any) -> float:
        text = "" if pd.isna(cell) else str(cell).strip()
        if not text.strip("-–"):
            return np.nan
        with suppress(ValueError):
            if not np.isinf(value := float(text.rstrip("% ").replace(",", "."))):
                return value
        raise InputError(
            f"For {quoted(speaker)}, {quoted(str(cells.name))} holds {quoted(text)}, which is no "
            "number. Correct the cell, or empty it."
        )

    return pd.Series([number(*item) for item in cells.items()], cells.index, float)


def _pure_tone_average(audiograms: pd.DataFrame) -> pd.Series:
    """Of the better ear, among those that have all three thresholds."""
    tones = audiograms[audiograms["frequency"].isin(_PTA_TONES)]
    ears = tones.groupby(["speaker", "ear"])
    whole = ears["frequency"].nunique() == len(_PTA_TONES)
    return ears["threshold"].mean()[whole].groupby("speaker").min()
