"""A project's members in a zip file or, for work that is kept as it goes on, in a folder."""

import json
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any

from ushapelet.checks import user_path
from ushapelet.errors import InputError
from ushapelet_app.project.arrays import MEMBER, Member, read_array, size_of, write_member
from ushapelet_app.project.contents import Project
from ushapelet_app.project.records import INDEX, Packer, check_sizes, unpack
from ushapelet_app.project.values import Damaged, require
from ushapelet_app.work.sources import Request, Source, read_source

PROJECT_SUFFIX = ".ushapelet"
# Measured signals shrink by a tenth at best, which is not worth a wait.
_DEFLATED_UP_TO = 1 << 20
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LARGE = 1 << 15
_SMALL, _ASIDE = "small.zip", ".part"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def from_files(paths: Sequence[Path]) -> Source | Project:
    if not any(map(is_project, paths)):
        return read_source(Request(tuple(paths)))
    if len(paths) > 1:
        raise InputError("A project holds its own data. Open it alone, without other files.")
    return open_project(paths[0])


def save_project(project: Project, path: str | PathLike[str]) -> None:
    """Write a project file. An earlier one stays whole until the new one is complete."""
    target = user_path(path)
    if not is_project(target):
        raise InputError(f"The name of a project ends in {PROJECT_SUFFIX}. Choose such a name.")
    try:
        with replacing(target.resolve()) as file:
            write_project(project, file)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Save the project elsewhere.") from None


def write_project(project: Project, file: IO[bytes]) -> None:
    _write_zip(Packer().pack(project), file, deflate=True)


def open_project(path: str | PathLike[str]) -> Project:
    """The project in a file. Nothing in it is run, and no other file is read."""
    source = user_path(path)
    try:
        file = source.open("rb")
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}. Check the project's path.") from None
    with file, _explained(source.name):
        return _read_zip(file)


def write_folder(members: Mapping[str, Member], folder: Path) -> None:
    """Large members lie beside a zip file of the others, and are written only once.

    Until that file is replaced, the earlier project is whole.
    """
    large = {name for name in members if name != INDEX and size_of(members[name]) > _LARGE}
    for name in large:
        if not (folder / name).exists():
            with replacing(folder / name) as file:
                write_member(members[name], file)
    with replacing(folder / _SMALL) as file:
        _write_zip({k: v for k, v in members.items() if k not in large}, file, deflate=False)
    for path in folder.iterdir():
        if (MEMBER.fullmatch(path.name) or path.suffix == _ASIDE) and path.name not in large:
            path.unlink()


def open_folder(folder: Path, name: str) -> Project:
    with _explained(name), (folder / _SMALL).open("rb") as file:
        beside = {path.name: path for path in folder.iterdir() if MEMBER.fullmatch(path.name)}
        return _read_zip(file, beside)


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `target` once all of it is on the disk."""
    aside = target.with_name(f".{secrets.token_hex(8)}{_ASIDE}")
    try:
        with aside.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(target, aside)
            yield file
            file.flush()
            os.fsync(file.fileno())
        aside.replace(target)
    finally:
        aside.unlink(missing_ok=True)


def _write_zip(members: Mapping[str, Member], file: IO[bytes], deflate: bool) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            entry.file_size = size_of(member)
            if deflate and (isinstance(member, bytes) or entry.file_size <= _DEFLATED_UP_TO):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as inside:
                write_member(member, inside)


def _read_zip(file: IO[bytes], beside: Mapping[str, Path] = {}) -> Project:
    def member(name: str) -> Any:
        require(name in sizes, "it has no index" if name == INDEX else "a part is missing")
        with beside[name].open("rb") if name in beside else archive.open(name) as content:
            if name.endswith(".npy"):
                return read_array(content, sizes[name])
            return json.loads(content.read(sizes[name]))

    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        require(all(one.compress_type in _METHODS for one in entries), "it is packed another way")
        sizes = {entry.filename: entry.file_size for entry in entries}
        sizes |= {name: path.stat().st_size for name, path in beside.items()}
        check_sizes(sizes, "Open another copy.")
        return unpack(member)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Damage shows as almost any error of the libraries that meet it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except MemoryError:
        raise InputError(f"{name} does not fit in memory. Close other programs.") from None
    except Exception as error:
        cause = f" ({error})" if isinstance(error, Damaged) else ""
        raise InputError(
            f"{name} is damaged, incomplete or not a ushapelet project{cause}. Open another copy "
            "of it."
        ) from error
