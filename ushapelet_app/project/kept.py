"""Copies of work in progress, in a folder that only this user can read.

Each browser has a folder, named after the digest of its secret, with a folder for each tab.
"""

import hashlib
import json
import os
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from ushapelet.errors import InputError
from ushapelet_app.project.archive import open_folder, replacing, write_folder
from ushapelet_app.project.contents import Project
from ushapelet_app.project.records import Packer

MOST_DAYS = 30
MOST_BYTES = 5 * 10**9
MOST_COPIES = 20
_SUMMARY, _DISMISSED = "summary.json", "dismissed"
_BROWSER, _TAB = "[0-9a-f]" * 64, "[0-9a-f]" * 16

_disk = Lock()


def kept_folder() -> Path:
    from platformdirs import user_state_path

    home = os.environ.get("USHAPELET_STATE") or user_state_path("ushapelet", appauthor=False)
    return Path(home) / "kept"


def stop_writing(patience: float) -> None:
    """For a process that is ending: wait this many seconds for a write, and let none begin."""
    _disk.acquire(timeout=patience)


@dataclass(frozen=True)
class Copy:
    """`time` is that of its last change, and `unsaved` says that it has results in no file."""

    folder: Path
    name: str
    analyses: list[str]
    unsaved: bool
    time: float
    dismissed: bool

    def open(self) -> Project:
        with _disk:
            if not self.folder.exists():
                raise InputError("That work is no longer kept, or another tab has restored it.")
            return open_folder(self.folder, f"The kept work on {self.name}")

    def dismiss(self) -> None:
        """Until its tab changes it again."""
        with suppress(OSError):
            (self.folder / _DISMISSED).touch()

    def delete(self) -> None:
        with _disk:  # its tab may be open, and writing
            _remove(self.folder)


class Shelf:
    """One tab's copy, and those of its browser's other tabs. Any thread may call it."""

    def __init__(self, secret: str) -> None:
        browser = kept_folder() / hashlib.sha256(secret.encode()).hexdigest()
        self._own, self._packer = browser / secrets.token_hex(8), Packer()
        self._newest: tuple[Project | None, bool] | None = None
        self._inherited: Path | None = None
        self._written = False

    @property
    def lost(self) -> bool:
        """Whether what was last written has gone: another tab can restore or delete it."""
        return self._written and not (self._own / _SUMMARY).exists()

    def others(self) -> list[Copy]:
        """Newest first. Open tabs count too: one whose browser has gone may linger as open."""
        _prune()
        copies = (_copy(path) for path in self._own.parent.glob(_TAB) if path != self._own)
        return sorted(filter(None, copies), key=lambda copy: -copy.time)

    def inherit(self, copy: Copy) -> None:
        """The next `write` takes the copy over, and so need not write its data again."""
        self._inherited = copy.folder

    def hold(self, project: Project | None, unsaved: bool) -> None:
        """Say what `write` is to keep. None is for work that is not worth keeping."""
        self._newest = project, unsaved

    def write(self) -> None:
        with _disk:
            inherited, self._inherited, self._written = self._inherited, None, False
            project, unsaved = self._newest or (None, False)
            if project is None:
                self._packer = Packer()
                _remove(self._own)
                return
            try:
                self._write(project, unsaved, inherited)
            except OSError as error:
                raise InputError(f"{kept_folder()}: {error.strerror}.") from None
            self._written = True
        _prune(self._own)

    def _write(self, project: Project, unsaved: bool, inherited: Path | None) -> None:
        summary = {"name": project.source.name, "analyses": list(project.shown), "unsaved": unsaved}
        members = self._packer.pack(project)
        if inherited and inherited.exists():
            _remove(self._own)
            inherited.rename(self._own)
        for folder in self._own.parent.parent, self._own.parent, self._own:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
        write_folder(members, self._own)
        with replacing(self._own / _SUMMARY) as file:
            file.write(json.dumps(summary).encode())
        (self._own / _DISMISSED).unlink(missing_ok=True)


def _copy(folder: Path) -> Copy | None:
    try:
        summary = folder / _SUMMARY
        changed, dismissed = summary.stat().st_mtime, (folder / _DISMISSED).exists()
        return Copy(folder, time=changed, dismissed=dismissed, **json.loads(summary.read_bytes()))
    except (OSError, ValueError, TypeError):  # its first writing was cut short, or is going on
        return None


def _prune(spared: Path | None = None) -> None:
    """The oldest copies go first."""
    found = []
    for folder in kept_folder().glob(f"{_BROWSER}/{_TAB}"):
        with suppress(OSError):
            facts = [path.stat() for path in folder.iterdir()] or [folder.stat()]
            found.append((max(f.st_mtime for f in facts), sum(f.st_size for f in facts), folder))
    room = MOST_BYTES
    kept: list[Path] = []
    for changed, size, folder in sorted(found, reverse=True):
        fresh = time.time() - changed < MOST_DAYS * 86_400
        if folder == spared or (fresh and size <= room and kept.count(folder.parent) < MOST_COPIES):
            room -= size
            kept.append(folder.parent)
        else:
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
