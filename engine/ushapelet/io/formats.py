"""Which reader takes which file. A reader is imported only when a file needs it."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.options import ReadOptions
from ushapelet.io.reading import Reading
from ushapelet.io.tables.layouts import read_series
from ushapelet.io.tables.table import Table

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".asc", "")
AUDIO = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".w64")
RECORDINGS = (*AUDIO, ".edf", ".bdf", ".hea")
ANNOTATIONS = (".atr", ".qrs", ".ecg", ".ari", ".ann", ".apn", ".wqrs", ".gqrs")

_TABLES = {
    **dict.fromkeys(TEXT, "tables.text.read_text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "tables.workbook.read_workbook"),
    **dict.fromkeys((".parquet", ".pq"), "tables.parquet.read_parquet"),
}
_SERIES = {
    **dict.fromkeys(AUDIO, "audio.read_audio"),
    **dict.fromkeys((".edf", ".bdf"), "edf.read_edf"),
    ".hea": "physionet.read_record",
    ".ts": "ts.read_ts",
    ".tsf": "ts.read_tsf",
    ".arff": "arff.read_arff",
    ".npy": "arrays.read_npy",
    ".npz": "arrays.read_npz",
    ".mat": "matlab.read_mat",
}
READABLE = (*_TABLES, *_SERIES)
SUFFIXES = tuple(sorted({*READABLE, *ANNOTATIONS, ".zip", ".gz"} - {""}))

_FOREIGN = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"PK\x03\x04": "a workbook or a zip archive under another name",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
    b'{"': "a JSON document",
    b"[{": "a JSON document",
    b"\x80\x04\x95": "a Python pickle, which could run code",
    b"\x80\x05\x95": "a Python pickle, which could run code",
    b"version https://git-lfs": "a Git LFS pointer to the real file",
}


def suffix_of(path: Path) -> str:
    return path.suffix.lower()


def is_table(path: Path) -> bool:
    return suffix_of(path) not in _SERIES


def read_file(path: Path, options: ReadOptions, one_series: bool = False) -> Reading:
    """`one_series` is set for one of many files, whose columns are then channels."""
    if is_table(path):
        return read_series(read_table(path, options), options, path.stem, one_series)
    check_file(path)
    return _reader(_SERIES[suffix_of(path)])(path, options, one_series)


def read_table(path: Path, options: ReadOptions) -> Table:
    check_file(path)
    reader = _TABLES.get(suffix_of(path), _TABLES[""])
    if reader == _TABLES[""]:
        with path.open("rb") as file:
            start = b"".join(file.read(64).lstrip().splitlines()).lower()
        for mark, kind in _FOREIGN.items():
            if start.startswith(mark.lower()):
                raise InputError(
                    f"It is {kind}, not a table. Export the data as CSV, or give the file the "
                    "ending of its real type."
                )
    return _reader(reader)(path, options)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("There is no such file. Check its name and its folder.")
    if not os.access(path, os.R_OK):
        raise InputError("You have no permission to read it. Ask its owner for a copy.")
    size = path.stat().st_size
    if not size:
        raise InputError("The file is empty. Copy or export it again.")
    limits.require_at_most(size, limits.MAX_FILE_BYTES, "bytes")


def _reader(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(import_module(f"ushapelet.io.{module}"), function)
