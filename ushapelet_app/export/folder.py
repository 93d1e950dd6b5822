"""An export in a folder, where it replaces an earlier one of its kind and nothing else."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ushapelet.errors import InputError
from ushapelet_app.export.files import CONTENTS, FORMAT, REPORT, SCRIPT, WORKBOOK, digest
from ushapelet_app.export.style import FORMATS
from ushapelet_app.export.tables import MAIN_TABLES

_OWN_NAME = re.compile(r"(figures/)?[\w-]+\.\w+")


class Folder:
    """Checked when it is made, so that a refusal comes before the work, and again on writing."""

    def __init__(self, path: Path, analysis: str, replace: bool = True, study: str = "") -> None:
        self._path, self._analysis, self._replace, self._study = path, analysis, replace, study
        with self._writing():
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            tables = (f"{name}.csv" for name in MAIN_TABLES.get(analysis, ()))
            figures = (f"figures/data.{kind}" for kind in (*FORMATS, "csv"))
            self._check([*tables, *figures, REPORT, WORKBOOK, SCRIPT, CONTENTS])

    def write(self, files: Mapping[str, bytes]) -> None:
        """Each file is written aside first, so that a full disk leaves the earlier result."""
        with self._writing(), tempfile.TemporaryDirectory(dir=self._path) as aside:
            earlier = self._check(files)
            for number, content in enumerate(files.values()):
                Path(aside, str(number)).write_bytes(content)
            (self._path / "figures").mkdir(exist_ok=True)
            for name in earlier - set(files):
                (self._path / name).unlink()
            for number, name in enumerate(files):
                Path(aside, str(number)).replace(self._path / name)

    def _check(self, names: Iterable[str]) -> set[str]:
        """Refuse if any of `names` is taken, and give the files of the earlier result."""
        earlier = self._earlier() if self._replace else set()
        for name in names:
            if name not in earlier and os.path.lexists(self._path / name):
                why = ", which is no earlier result of this command or has been changed since"
                raise InputError(
                    f"{self._path} already holds {name}{why * self._replace}. Move it, or choose "
                    "another folder with --out."
                )
        return earlier

    def _earlier(self) -> set[str]:
        try:
            contents = json.loads((self._path / CONTENTS).read_bytes())
            if (contents["format"], contents["analyses"]) != (FORMAT, [self._analysis]):
                return set()
            if self._study and f"{self._study}_summary.csv" not in contents["sha256"]:
                return set()  # another study's
            listed = contents["sha256"].items()
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return set()
        return {CONTENTS, *(name for name, known in listed if self._is_unchanged(name, known))}

    def _is_unchanged(self, name: str, known: str) -> bool:
        file = self._path / name
        return (
            bool(_OWN_NAME.fullmatch(name))
            and file.is_file()
            and digest(file.read_bytes()) == known
        )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self._path} cannot be written ({error.strerror}). Choose another folder with "
                "--out."
            ) from None
