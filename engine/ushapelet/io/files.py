"""Turn paths, folders and archives into the list of files to read."""

import gzip
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ushapelet.errors import InputError
from ushapelet.io import formats, limits
from ushapelet.io.formats import suffix_of
from ushapelet.io.labels import holds_labels
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import about, expecting, listed, quoted
from ushapelet.scratch import new_folder

_PAPERWORK = re.compile(
    r"(?i:(readme|licen[cs]e|credits|copying|changelog|sha\d+sums)(\.(txt|md|rst|pdf|html?))?)"
    r"|RECORDS|ANNOTATORS"  # PhysioNet's lists
)
_LABELS = re.compile(r"(.*[-_ .])?(labels?|classes|targets?)", re.IGNORECASE)
_PIECE = 1 << 22


@dataclass(frozen=True)
class File:
    """`name` is what the user knows the file as: its path within the folder or archive."""

    path: Path
    name: PurePosixPath


@dataclass(frozen=True)
class Selection:
    files: list[File]
    labels: File | None
    notes: list[str]


def find_files(
    paths: Sequence[Path], scratch: ExitStack, options: ReadOptions | None = None
) -> Selection:
    """Archives are unpacked into temporary folders that last as long as `scratch`.

    `options` are for reading what may be a table of labels.
    """
    paths = list(dict.fromkeys(map(_with_header, paths)))
    files: list[File] = []
    for path, name in zip(paths, _names(paths), strict=True):
        with about(path.name):
            if path.is_dir():
                inside, folder = _walk(path), name
            elif suffix_of(path) == ".zip":
                inside, folder = _walk(_unzip(path, scratch)), name.with_suffix("")
            else:
                formats.check_file(path)
                files.append(File(path, name))
                continue
        folder = folder if len(paths) > 1 else PurePosixPath()
        files += [File(one.path, folder / one.name) for one in inside]
        limits.require_at_most(len(files), limits.MAX_FILES, "files")
    alone = len(files) == 1 and files[0].path in paths
    unpacked = _Gunzipper(scratch)
    files = [unpacked(one) if suffix_of(one.path) == ".gz" else one for one in files]
    if alone:
        if suffix_of(files[0].path) in formats.ANNOTATIONS:
            raise InputError(
                f"{files[0].name}: It holds annotations only. Give the record's .hea and .dat "
                "files with it."
            )
        return Selection(files, None, [])
    with about(listed([path.name for path in paths], 3).replace('"', "")):
        return _select(files, options or ReadOptions())


def _with_header(path: Path) -> Path:
    """Any file of a WFDB record, or its bare name, stands for the record."""
    with about(path.name):
        if not path.name or path.is_dir():
            return path
        header = path.with_suffix(".hea")
        is_part = suffix_of(path) in (".dat", ".mat", *formats.ANNOTATIONS) or not (
            path.suffix or path.exists()
        )
        return header if is_part and header.is_file() else path


def _names(paths: Sequence[Path]) -> list[PurePosixPath]:
    """Files from different folders keep the name of their folder, which may be their label."""
    whole = [path.absolute() for path in paths]
    apart = len({path.parent for path in whole}) > 1
    return [PurePosixPath(path.parent.name if apart else "", path.name) for path in whole]


def _walk(folder: Path) -> list[File]:
    root = folder.resolve()
    files = []
    for path in folder.rglob("*"):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in name.parts)
        if not hidden and path.is_file():
            if not path.resolve().is_relative_to(root):
                raise InputError(
                    f"{quoted(name)} is a link to a file outside the folder. Put the file itself "
                    "there, or open it directly."
                )
            files.append(File(path, name))
            limits.require_at_most(len(files), limits.MAX_FILES, "files")
    return sorted(files, key=lambda file: _natural_order(str(file.name)))


def _natural_order(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def _temporary_folder(scratch: ExitStack) -> Path:
    return Path(scratch.enter_context(new_folder()))


def _unzip(path: Path, scratch: ExitStack) -> Path:
    formats.check_file(path)
    folder = _temporary_folder(scratch)
    with expecting("a zip archive", path), zipfile.ZipFile(path) as archive:
        members = [one for one in archive.infolist() if not one.is_dir()]
        limits.require_at_most(len(members), limits.MAX_FILES, "files")
        limits.check_unpacked(sum(one.file_size for one in members), path.stat().st_size)
        for member in members:
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts or ":" in name.parts[0][:2]:
                raise InputError(
                    f"{quoted(name)} points outside the archive. Pack the folder again."
                )
            if member.flag_bits & 1:
                raise InputError("It is locked by a password. Unpack it, and open the folder.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, (folder / name).open("wb") as target:
                shutil.copyfileobj(packed, target)
    return folder


class _Gunzipper:
    """Unpacks gzip files under one limit for them all, since none states its size reliably."""

    def __init__(self, scratch: ExitStack) -> None:
        self.scratch = scratch
        self.packed = self.unpacked = 0

    def __call__(self, file: File) -> File:
        target = _temporary_folder(self.scratch) / file.path.stem
        with (
            about(str(file.name)),
            expecting("a gzip file", file.path),
            file.path.open("rb") as raw,
            gzip.open(raw) as packed,
            target.open("wb") as plain,
        ):
            while piece := packed.read(_PIECE):
                self.unpacked += len(piece)
                limits.check_unpacked(self.unpacked, self.packed + raw.tell())
                plain.write(piece)
            self.packed += raw.tell()
        return File(target, file.name)


def _select(files: list[File], options: ReadOptions) -> Selection:
    """Of many files, those that hold series and the one that holds their labels."""
    files = [file for file in files if not _PAPERWORK.fullmatch(file.path.name)]
    parts = set(_parts_of_records(files))
    files = [file for file in files if file.path not in parts]
    tables = [one for one in files if _is_label_table(one.path, options)]
    labels = tables[0] if len(tables) == 1 < len(files) else None
    files = [file for file in files if file is not labels]
    # Beside recordings, text is a transcript, a credit or a list.
    chosen = [file for file in files if suffix_of(file.path) in formats.RECORDINGS]
    chosen = chosen or [file for file in files if suffix_of(file.path) in formats.READABLE]
    if not chosen:
        found = f", only {listed((file.name for file in files), 3)}" if files else ""
        raise InputError(f"It holds no file of a type that can be read{found}. Check the folder.")
    kept = {file.path for file in chosen}
    others = [file.name for file in files if file.path not in kept]
    notes = [f"Files of other types were left out: {listed(others, 3)}."] if others else []
    return Selection(chosen, labels, notes)


def _is_label_table(path: Path, options: ReadOptions) -> bool:
    """By its name and its content, since a series may be called target.csv too."""
    if not (formats.is_table(path) and _LABELS.fullmatch(path.stem)):
        return False
    try:
        return holds_labels(formats.read_table(path, options))
    except InputError:  # it may need the series' corrections; if not, reading it as one says why
        return False


def _parts_of_records(files: list[File]) -> Iterator[Path]:
    headers = [file for file in files if suffix_of(file.path) == ".hea"]
    if not headers:
        return
    from ushapelet.io.physionet import segments_of

    stems = {header.path.with_suffix("") for header in headers}
    for file in files:
        if suffix_of(file.path) != ".hea" and file.path.with_suffix("") in stems:
            yield file.path
    for header in headers:
        with about(str(header.name)):
            yield from (header.path.parent / name for name in segments_of(header.path))
