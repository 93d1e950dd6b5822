"""What .ts, .tsf and .arff share: lines of @keywords, then "@data", then a case on each line."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ushapelet.errors import InputError
from ushapelet.io.decoding import read_lines
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import quoted
from ushapelet.io.tables.cells import BadCell, Spelling, to_numbers


@dataclass(frozen=True)
class KeywordFile:
    """`keywords` are (lower-case keyword, rest of the line); `cases` are (line number, line)."""

    keywords: list[tuple[str, str]]
    cases: list[tuple[int, str]]
    ends_cleanly: bool

    def get(self, keyword: str) -> str:
        return next((rest for name, rest in self.keywords if name == keyword), "")

    def says(self, keyword: str) -> bool:
        return self.get(keyword).lower().startswith("true")


def read_keyword_file(path: Path, options: ReadOptions) -> KeywordFile:
    lines = [(n, line.strip()) for n, line in enumerate(read_lines(path, options.encoding), 1)]
    ends_cleanly = not lines[-1][1]
    lines = [(n, line) for n, line in lines if line and not line.startswith(("#", "%", "```"))]
    end = next((i for i, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
    if end is None:
        raise InputError(
            f'It has no "@data" line, so it is cut off or not a {path.suffix.lower()} file. Copy '
            "it again, and check that its name has the right ending."
        )
    if end == len(lines) - 1:
        raise InputError('It holds no series after "@data". Copy or export it again.')
    parts = [[*line[1:].split(None, 1), "", ""] for _, line in lines[:end] if line.startswith("@")]
    return KeywordFile(
        [(part[0].lower(), part[1]) for part in parts], lines[end + 1 :], ends_cleanly
    )


def numbers_in(text: str, line: int) -> np.ndarray:
    """Numbers between commas, "?" where missing."""
    try:
        return to_numbers(pc.split_pattern(pa.array([text]), ",").flatten(), Spelling())
    except BadCell as bad:
        raise InputError(
            f"In line {line}, {quoted(bad.text)} is not a number. Correct it, or write ? for a "
            "missing value."
        ) from None


def side_by_side(channels: list[np.ndarray]) -> np.ndarray:
    """(time, channel), with NaN after the end of a shorter channel."""
    series = np.full((max(map(len, channels)), len(channels)), np.nan)
    for position, channel in enumerate(channels):
        series[: len(channel), position] = channel
    return series


def incomplete(line: int, problem: str) -> InputError:
    return InputError(
        f"Line {line} {problem}, so the file is cut off or damaged there. Copy it again, or "
        "correct the line."
    )
