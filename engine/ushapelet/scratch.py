"""Temporary folders, which hold users' data and so must go even if the process ends abruptly."""

from tempfile import TemporaryDirectory
from weakref import WeakSet

_folders: WeakSet[TemporaryDirectory[str]] = WeakSet()


def new_folder() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="ushapelet-", ignore_cleanup_errors=True)
    _folders.add(folder)
    return folder


def remove_all() -> None:
    while _folders:
        _folders.pop().cleanup()
