"""Data, with where it came from and how it was prepared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError

if TYPE_CHECKING:
    from ushapelet.io import Reading

_PARTS = ("sheet", "variable")


@dataclass(frozen=True, eq=False)
class Request:
    """Files to read, and the user's own corrections. What the reader decided is not among them.

    `labels` is apart from the corrections, so that no typed text is ever taken for a path.
    The files of a project are not `at_hand`: their paths are mere names, and are never read.
    """

    paths: tuple[Path, ...]
    corrections: Mapping[str, Any] = field(default_factory=dict)
    labels: Path | None = None
    at_hand: bool = True

    @property
    def name(self) -> str:
        first = self.paths[0].absolute()
        if len(self.paths) == 1:
            return first.name
        one_record = all(path.stem == first.stem for path in self.paths)
        return first.stem if one_record else f"{len(self.paths):,} files"

    def corrected(self, option: str, value: Any) -> "Request":
        """None withdraws a correction. Another sheet or array starts without any."""
        corrections = {**({} if option in _PARTS else self.corrections), option: value}
        return replace(self, corrections={k: v for k, v in corrections.items() if v is not None})


@dataclass(frozen=True)
class Question:
    """The files can be read in several ways: `option` must be set to one of `values`."""

    message: str
    option: str
    values: list[Any]


@dataclass(frozen=True, eq=False)
class Source:
    """Immutable, so the tabs of one server can share the one that it was started with.

    data     what the pages work on: the data after every step of its recipe
    summary  how it was read, before any step
    earlier  the data before each step
    """

    name: str
    data: Dataset
    summary: str
    notes: tuple[str, ...] = ()
    about: str = ""
    request: Request | None = None
    reading: "Reading | None" = None
    earlier: tuple[Dataset, ...] = ()

    @property
    def uncut(self) -> bool:
        """The data is a recording, or a few, and not yet series that a search could compare."""
        return ushapelet.prepare.is_recording(self.data)

    def after(self, stages: Sequence[Dataset]) -> "Source":
        """The source after further steps, given the result of each."""
        every = (*self.earlier, self.data, *stages)
        return replace(self, data=every[-1], earlier=every[:-1])

    def undone(self) -> "Source":
        return replace(self, data=self.earlier[-1], earlier=self.earlier[:-1])


def from_sample(name: str) -> Source:
    sample = ushapelet.samples.CATALOGUE[name]
    data = ushapelet.samples.load(name)
    about = f"{sample.description} Credit: {sample.credit}."
    return Source(sample.title, data, data.describe(), about=about)


def answer(request: Request, recipe: Sequence[Mapping[str, Any]] = ()) -> Source | Question:
    """Read the files, and take the steps of `recipe` for as long as they fit."""
    try:
        source = read_source(request)
    except ushapelet.io.ChoiceNeeded as choice:
        return Question(str(choice), choice.option, choice.values)
    for number, step in enumerate(recipe, 1):
        try:
            source = source.after([ushapelet.prepare.apply(source.data, [step])])
        except InputError as error:
            note = f"The steps from number {number} on no longer fit, and were undone. {error}"
            return replace(source, notes=(*source.notes, note))
    return source


def read_source(request: Request) -> Source:
    if not request.at_hand:
        raise InputError(
            f"A project holds the data as it was read. To read it another way, open {request.name}."
        )
    options = {**request.corrections, "labels": request.labels}
    reading = ushapelet.io.read(request.paths, **options)
    return Source(
        request.name, reading.data, reading.summary, reading.notes, request=request, reading=reading
    )
