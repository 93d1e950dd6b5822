"""Columns of text, in which different spellings of one name count as that name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ushapelet.dataset import UNLABELLED

_WHOLE = re.compile(r"-?\d+\.0")
_WHOLE_LABEL = re.compile(r"(?:0|-?[1-9][0-9]{0,14})(?:\.0*)?")
# "a" and "A" are different heartbeats.
_SHORTEST_WORD = 3


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text.replace("\0", "")).strip()


def text_column(codes: np.ndarray, distinct: Sequence[str]) -> pd.Categorical:
    """A text column in which names that differ invisibly, or as 12 and 12.0, are one."""
    names = [
        (name[:-2] if _WHOLE.fullmatch(name) else name) or None for name in map(tidy, distinct)
    ]
    merged, categories = pd.factorize(np.array(names, dtype=object))
    if len(categories) < len(names):
        codes = np.append(merged, -1).astype(np.int32)[codes]
    return pd.Categorical.from_codes(codes, categories=categories, validate=False)


def text_of(cells: Sequence[object] | np.ndarray) -> pd.Categorical:
    codes, distinct = pd.factorize(np.asarray(cells, dtype=object))
    return text_column(codes, [str(name) for name in distinct])


def without_slips(cells: pd.Categorical) -> tuple[pd.Categorical, dict[str, str]]:
    """Read a rare "NORMAL" or "normal." as the usual "normal", and say which were so read."""
    names = cells.categories.tolist()
    keys = [unicodedata.normalize("NFKC", name).removesuffix(".") for name in names]
    keys = [key.casefold() if len(key) >= _SHORTEST_WORD else key for key in keys]
    if len(set(keys)) == len(keys):
        return cells, {}
    counts = np.bincount(cells.codes[cells.codes >= 0], minlength=len(names))
    usual = {keys[code]: code for code in np.argsort(counts, kind="stable")}
    slips = {
        name: names[usual[key]]
        for name, key, count in zip(names, keys, counts, strict=True)
        if key and 2 * count <= counts[usual[key]]
    }
    return text_column(cells.codes, [slips.get(name, name) for name in names]), slips


def label_array(labels: Iterable[object]) -> np.ndarray:
    """Integers if every label is a whole number, whatever the file's format; else text."""
    column = text_of(list(labels))
    texts = column.categories.tolist()
    if all(map(_WHOLE_LABEL.fullmatch, texts)) and (column.codes >= 0).all():
        return np.array([int(float(text)) for text in texts], dtype=np.int64)[column.codes]
    return np.array([*texts, UNLABELLED], dtype=object)[column.codes]
