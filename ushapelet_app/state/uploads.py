"""A tab's uploaded files, in a private folder that goes when the tab does."""

import re
import shutil
import tempfile
from pathlib import Path, PureWindowsPath

from ushapelet.errors import InputError

UPLOAD_LIMIT = 1 << 30
TOO_LARGE = (
    "An upload can hold up to 1 GB. Name a larger file when you start the app: ushapelet app FILE."
)
_NAME_BYTES = 200


def safe_name(name: str) -> str:
    """A file name that stays in its folder on every system, and keeps its extension."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore").replace("?", "_")
    device = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", PureWindowsPath(name).stem)
    return f"_{name}" if device else name or "upload"


class Uploads:
    """Files arrive in batches, chunk by chunk, and go straight to disk."""

    def __init__(self) -> None:
        self._root: tempfile.TemporaryDirectory[str] | None = None
        self._folder: Path | None = None
        self._paths: dict[str, Path] = {}
        self._size = 0

    def begin(self) -> None:
        """Start a batch, dropping one that was never finished."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._paths, self._size = None, {}, 0

    def append(self, name: str, chunk: bytes) -> None:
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
        """The files of the batch."""
        paths, self._folder = list(self._paths.values()), None
        self.begin()
        if not paths:
            raise InputError("The file is empty. Choose one that holds your series.")
        return paths

    def close(self) -> None:
        if self._root:
            self._root.cleanup()

    def _path(self, name: str) -> Path:
        if self._root is None:
            self._root = tempfile.TemporaryDirectory(
                prefix="ushapelet-", ignore_cleanup_errors=True
            )
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(dir=self._root.name))
        if name not in self._paths:
            path = self._folder / safe_name(name)
            while path.exists():
                path = path.with_name(f"_{path.name}")
            self._paths[name] = path
        return self._paths[name]
