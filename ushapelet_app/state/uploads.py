"""A tab's uploaded files, in a private folder that goes when the tab does."""

import shutil
import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ushapelet.errors import InputError
from ushapelet.scratch import new_folder
from ushapelet_app.work.file_names import safe_name

UPLOAD_LIMIT = 1 << 30
MOST_FILES = 100_000
TOO_LARGE = (
    "An upload can hold up to 1 GB. Name a larger file when you start the app: ushapelet app FILE."
)
_DEEPEST = 12


class Uploads:
    """Files arrive in batches, chunk by chunk, and go straight to disk."""

    def __init__(self) -> None:
        self._root: tempfile.TemporaryDirectory[str] | None = None
        self._folder: Path | None = None
        self._paths: dict[str, Path] = {}
        self._size = 0
        self._awaited: deque[tuple[str, int]] = deque()
        self.sender: object = None

    def begin(self, files: Sequence[tuple[str, int]] = (), sender: object = None) -> None:
        """Start a batch, dropping one that was never finished. `files` are names and sizes."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._paths, self._size = None, {}, 0
        self._awaited.clear()
        self.sender = sender
        if sum(size for _, size in files) > UPLOAD_LIMIT:
            raise InputError(TOO_LARGE)
        if len(files) > MOST_FILES:
            raise InputError(f"An upload can hold up to {MOST_FILES:,} files. Choose fewer.")
        self._awaited.extend(files)

    def feed(self, chunk: bytes) -> bool:
        """Take the next bytes of the batch's files, end to end, and say whether all have come."""
        rest = memoryview(chunk)
        while self._awaited:
            name, size = self._awaited.popleft()
            self.append(name, rest[:size])
            if size > len(rest):
                self._awaited.appendleft((name, size - len(rest)))
                return False
            rest = rest[size:]
        return True

    def append(self, name: str, chunk: bytes | memoryview) -> None:
        self._size += len(chunk)
        if self._size > UPLOAD_LIMIT:
            raise InputError(TOO_LARGE)
        try:
            with self._path(name).open("ab") as file:
                file.write(chunk)
        except OSError as error:
            raise InputError(
                f'"{name}" could not be stored ({error.strerror}). Free some disk space, or name '
                "the file when you start the app: ushapelet app FILE."
            ) from None

    def finish(self) -> list[Path]:
        """The files and folders at the top of the batch."""
        top, self._folder = self._folder, None
        firsts = (top / path.relative_to(top).parts[0] for path in self._paths.values() if top)
        paths = list(dict.fromkeys(firsts))
        self.begin()
        if not paths:
            raise InputError("The folder is empty. Choose one that holds your series.")
        return paths

    def close(self) -> None:
        if self._root:
            self._root.cleanup()

    def _path(self, name: str) -> Path:
        if self._root is None:
            self._root = new_folder()
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(dir=self._root.name))
        if name not in self._paths:
            path = self._folder.joinpath(*map(safe_name, name.split("/")[-_DEEPEST:]))
            path.parent.mkdir(parents=True, exist_ok=True)
            while path.exists():
                path = path.with_name(f"_{path.name}")
            self._paths[name] = path
        return self._paths[name]
