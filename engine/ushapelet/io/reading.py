"""The outcome of reading: the data, how it was understood, and what can be corrected."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as it was read.

    how      the clauses that follow the size in `summary`
    notes    what the user should know, such as uneven or repeated timestamps
    preview  the file's top left corner as text, for tables and arrays
    options  the corrections as resolved: those given, and what the reader decided
    choices  the corrections that apply to this file, each with its possible values; an empty
             list stands for a free value, such as a rate
    """

    data: Dataset
    how: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    preview: pd.DataFrame | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    choices: Mapping[str, list[Any]] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """Such as "200 series of 275 samples, in rows; labels from column 1"."""
        return ", ".join([self.data.describe(), *(["; ".join(self.how)] if self.how else [])])


class ChoiceNeeded(InputError):
    """The file can be read in several ways. Read it again with `option` set to one of `values`."""

    def __init__(self, message: str, option: str, values: Iterable[Any]) -> None:
        super().__init__(message)
        self.option = option
        self.values = list(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.option, self.values)


class ReadingWarning(UserWarning):
    """A note on a file that `load` has read."""
