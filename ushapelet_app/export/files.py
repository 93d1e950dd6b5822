"""Everything that a bundle gives, as files. No name of the user's is any part of a path."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.drawing import Plate
from ushapelet_app.export.plates import plates_of
from ushapelet_app.export.script import script_of
from ushapelet_app.export.spreadsheets import Table, to_csv, to_workbook
from ushapelet_app.export.style import FORMATS, Style
from ushapelet_app.export.tables import tables_of
from ushapelet_app.work.study_files import separated_file

REPORT, WORKBOOK, SCRIPT, CONTENTS = "report.html", "tables.xlsx", "analysis.py", "contents.json"
FORMAT = "ushapelet export"


class Export:
    """Tables and figures are worked out once, when they are first needed."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._reports: dict[str, bytes] = {}

    @cached_property
    def tables(self) -> dict[str, Table]:
        return tables_of(self.bundle)

    @cached_property
    def sections(self) -> dict[str, list[Plate]]:
        return plates_of(self.bundle)

    @property
    def plates(self) -> list[Plate]:
        return list(chain(*self.sections.values()))

    def report(self, palette: str = "screen") -> bytes:
        from ushapelet_app.export.report import report_of  # brings in matplotlib, which is slow

        if palette not in self._reports:
            page = report_of(self.bundle, self.tables, self.sections, palette)
            self._reports[palette] = page.strip().encode(errors="replace")
        return self._reports[palette]

    def workbook(self) -> bytes:
        return to_workbook(self.tables)

    def script(self) -> bytes:
        return script_of(self.bundle).encode()

    def files(self, style: Style) -> dict[str, bytes]:
        """By path. The last lists the others, with digests that tell if one has been changed."""
        files = dict(self._files(style))
        digests = {name: digest(content) for name, content in files.items()}
        contents = {"format": FORMAT, "analyses": self.bundle.analyses, "sha256": digests}
        return files | {CONTENTS: json.dumps(contents, indent=2).encode()}

    def archive(self, style: Style) -> bytes:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files(style).items():
                archive.writestr(name, content)
        return file.getvalue()

    def _files(self, style: Style) -> Iterator[tuple[str, bytes]]:
        from ushapelet_app.export.figures import render

        yield REPORT, self.report(style.palette)
        yield WORKBOOK, self.workbook()
        yield SCRIPT, self.script()
        for name, table in self.tables.items():
            yield f"{name}.csv", table.csv()
        for study in self.bundle.studies:
            if "separated" in study.arrays:
                yield separated_file(study)
        for plate in self.plates:
            for kind, content in render(plate, style, FORMATS).items():
                yield f"figures/{plate.name}.{kind}", content
            yield f"figures/{plate.name}.csv", to_csv(plate.numbers())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
