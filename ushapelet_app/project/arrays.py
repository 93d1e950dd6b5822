"""Arrays and tables as members of a project, each named after its content."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from ushapelet_app.project.values import plain, require

# For each type of array: the kinds of element that it may have, and its number of axes.
SHAPES = {
    "floats": ("f", 1),
    "ints": ("i", 1),
    "flags": ("b", 1),
    "words": ("U", 1),
    "matrix": ("f", 2),
    "array": ("fiub", None),
}
MEMBER = re.compile(r"[0-9a-f]{32}\.(npy|json)")
# pandas would open whatever file is named after "dateutil/".
_ZONE = re.compile(r"(?!dateutil/)[A-Za-z][\w+:-]*(/[\w+-]+)*")

Member = np.ndarray | bytes


def write_member(member: Member, file: Any) -> None:
    if isinstance(member, bytes):
        file.write(member)
    else:
        npy.write_array(file, member, version=(1, 0), allow_pickle=False)


def size_of(member: Member) -> int:
    return len(member) if isinstance(member, bytes) else member.nbytes + 128


def name_of(member: Member) -> str:
    digest = _Digest()
    write_member(member, digest)
    return f"{digest.hash.hexdigest()[:32]}.{'json' if isinstance(member, bytes) else 'npy'}"


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.write = self.hash.update


def read_array(file: IO[bytes], size: int) -> np.ndarray:
    """Its header is held against the member's `size` before any memory is taken."""
    require(npy.read_magic(file) == (1, 0), "an array is of another version")
    shape, _, element = npy.read_array_header_1_0(file)
    whole = element.itemsize and file.tell() + math.prod(shape) * element.itemsize == size
    require(whole, "an array is not of the size that it claims")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def stored_table(table: pd.DataFrame, keep: Callable[[Member], str]) -> list[dict[str, Any]]:
    """A record for each column. `keep` takes its values, and gives their member's name."""
    columns = []
    for name, cells in table.items():
        column = {"name": plain(name)}
        values: Member
        if isinstance(cells.dtype, pd.DatetimeTZDtype):
            column["zone"], values = str(cells.dt.tz), cells.dt.tz_convert(None).to_numpy()
        elif isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
            values = cells.to_numpy()
        else:
            listed = cells.to_numpy(object)
            if cells.dtype != object:
                listed = np.where(cells.isna(), None, listed)
            column["mixed"] = cells.dtype == object
            values = json.dumps(listed.tolist(), default=_as_cell).encode()
        columns.append(column | {"values": keep(values)})
    return columns


def read_table(columns: list[dict[str, Any]], member: Callable[[str], Any]) -> pd.DataFrame:
    read = []
    for column in columns:
        values = member(column["values"])
        element: Any = None
        if isinstance(values, list):
            require({list, dict}.isdisjoint(map(type, values)), "a cell holds several values")
            element = object if column["mixed"] else None if values else "str"
        else:
            require(values.ndim == 1 and values.dtype.kind in "biufmM", "a column is no list")
        cells = pd.Series(values, dtype=element)
        if "zone" in column:
            require(_ZONE.fullmatch(column["zone"]), "a time zone is unknown")
            cells = cells.dt.tz_localize("UTC").dt.tz_convert(column["zone"])
        read.append(cells)
    require(len(set(map(len, read))) <= 1, "a table's columns differ in length")
    return pd.DataFrame(dict(enumerate(read))).set_axis([one["name"] for one in columns], axis=1)


def _as_cell(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return None if pd.isna(value) else str(value)
