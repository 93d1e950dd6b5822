"""A project as a list of records and the members that they name, and back."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ushapelet.errors import InputError
from ushapelet_app.project.arrays import (
    MEMBER,
    SHAPES,
    Member,
    name_of,
    read_table,
    size_of,
    stored_table,
)
from ushapelet_app.project.checking import check_project
from ushapelet_app.project.contents import Project
from ushapelet_app.project.kinds import FORMAT, KINDS, VERSION
from ushapelet_app.project.regrouping import allow_regrouping
from ushapelet_app.project.values import SCALARS, require
from ushapelet_app.work.file_names import safe_name

INDEX = "project.json"
MOST_BYTES = 4 * 10**9
MOST_JSON_BYTES = 500 * 10**6
_KIND_OF = {kind.home: name for name, kind in KINDS.items()}


def check_sizes(sizes: dict[str, int], remedy: str) -> None:
    """One limit for saving and for opening, so that whatever is saved can be opened."""
    text = sum(size for name, size in sizes.items() if name.endswith(".json"))
    if sum(sizes.values()) > MOST_BYTES or text > MOST_JSON_BYTES:
        raise InputError(
            f"A project can hold up to {MOST_BYTES / 1e9:g} GB, {MOST_JSON_BYTES / 1e6:g} MB of "
            f"it text, and this one holds more. {remedy}"
        )


class Packer:
    """It remembers the arrays and tables of the last project, so they are not looked at again."""

    def __init__(self) -> None:
        self._bulk: dict[int, tuple[Any, Any, dict[str, Member]]] = {}

    def pack(self, project: Project) -> dict[str, Member]:
        """The members by name. The index comes last."""
        self._earlier, self._bulk = self._bulk, {}
        self._records: list[dict[str, Any]] = []
        self._numbers: dict[int, int] = {}
        self._record(project)
        self._earlier = {}
        index = {"format": FORMAT, "version": VERSION, "written_by": version("ushapelet")}
        members = {k: v for *_, some in self._bulk.values() for k, v in some.items()}
        members[INDEX] = json.dumps(index | {"records": self._records}).encode()
        sizes = {name: size_of(member) for name, member in members.items()}
        check_sizes(sizes, "Work on a part of the data, or take fewer steps to prepare it.")
        return members

    def _value(self, kind: str, value: Any) -> Any:
        form, parts = _parsed(kind)
        if form == "?":
            return None if value is None else self._value(parts[0], value)
        if form == "[]":
            return [self._value(parts[0], item) for item in value]
        if form == "()":
            return [self._value(*pair) for pair in zip(parts, value, strict=True)]
        if form == "{}":
            return [list(map(self._value, parts, pair)) for pair in value.items()]
        if kind in SCALARS:
            return SCALARS[kind][0](value)
        return self._member(kind, value) if kind in (*SHAPES, "table") else self._record(value)

    def _member(self, kind: str, value: Any) -> Any:
        known = self._bulk.get(id(value)) or self._earlier.get(id(value))
        if known is None:
            members: dict[str, Member] = {}

            def keep(member: Member) -> str:
                members[name := name_of(member)] = member
                return name

            known = value, stored_table(value, keep) if kind == "table" else keep(value), members
        self._bulk[id(value)] = known
        return known[1]

    def _record(self, value: Any) -> int:
        """Its number. What it refers to comes before it, and nothing is stored twice."""
        for one in reversed(list(self._unstored(value))):
            kind = _KIND_OF[f"{type(one).__module__}:{type(one).__name__}"]
            own = _PACKED[kind](one) if kind in _PACKED else {}
            fields = {
                name: self._value(form, own[name] if name in own else getattr(one, name))
                for name, form in KINDS[kind].fields.items()
            }
            self._numbers[id(one)] = len(self._records)
            self._records.append({"is": kind} | fields)
        return self._numbers[id(value)]

    def _unstored(self, value: Any) -> Iterator[Any]:
        """With the results before its edits, of which there may be too many to recurse through."""
        while value is not None and id(value) not in self._numbers:
            yield value
            value = getattr(value, "previous", None)


def unpack(member: Callable[[str], Any]) -> Project:
    """`member` reads one by its name: an array, or parsed JSON."""
    index = member(INDEX)
    require(index["format"] == FORMAT, "its index is another program's")
    require(type(index["version"]) is int and index["version"] >= 1, "it has no version")
    if index["version"] > VERSION:
        raise InputError(
            f"It was saved by a newer ushapelet, in version {index['version']} of the format, and "
            f"this one reads up to version {VERSION}. Update ushapelet."
        )
    reader = _Reader(member)
    for record in index["records"]:
        reader.add(record)
    project: Project = reader.value("project", len(index["records"]) - 1)
    check_project(project)
    allow_regrouping(project)
    return project


class _Reader:
    def __init__(self, member: Callable[[str], Any]) -> None:
        self._read = cache(member)
        self._made: list[tuple[str, Any]] = []

    def add(self, record: dict[str, Any]) -> None:
        kind = record["is"]
        require(kind in KINDS, "a record is of an unknown kind")
        home, forms = KINDS[kind]
        require(set(record) == {"is", *forms}, f"a record of kind {kind} has other fields")
        fields = {name: self.value(form, record[name]) for name, form in forms.items()}
        if kind in _UNPACKED:
            fields = _UNPACKED[kind](**fields)
        self._made.append((kind, resolve_name(home)(**fields)))

    def value(self, kind: str, stored: Any) -> Any:
        form, parts = _parsed(kind)
        if form == "?":
            return None if stored is None else self.value(parts[0], stored)
        require(not form or type(stored) is list, "a list is missing")
        if form == "[]":
            return tuple(self.value(parts[0], item) for item in stored)
        if form == "()":
            return tuple(self.value(*pair) for pair in zip(parts, stored, strict=True))
        if form == "{}":
            return {self.value(parts[0], key): self.value(parts[1], item) for key, item in stored}
        if kind in SCALARS:
            require(SCALARS[kind][1](stored), f"a value is not of type {kind}")
            return stored
        if kind == "table":
            return read_table(stored, self._member)
        if kind in SHAPES:
            array, (elements, axes) = self._member(stored), SHAPES[kind]
            fits = array.dtype.kind in elements and axes in (None, array.ndim)
            require(fits and array.dtype.isnative, f"an array is not of type {kind}")
            return array
        known = type(stored) is int and 0 <= stored < len(self._made)
        require(known and self._made[stored][0] in parts, f"a record of kind {kind} is missing")
        return self._made[stored][1]

    def _member(self, name: str) -> Any:
        require(MEMBER.fullmatch(name), "a member has a wrong name")
        return self._read(name)


@cache
def _parsed(kind: str) -> tuple[str, list[str]]:
    """A type's outermost form, and its parts."""
    for form in ("?", "[]"):
        if kind.endswith(form):
            return form, [kind.removesuffix(form)]
    for form, between in (("()", ", "), ("{}", ": ")):
        if kind[0] == form[0]:
            return form, kind[1:-1].split(between)
    return "", kind.split("|")


def _request(files: tuple[str, ...], corrections: Any, labels: str | None) -> dict[str, Any]:
    _options(corrections)
    require(files and "labels" not in corrections, "its files are not named")
    return {
        "paths": tuple(Path(safe_name(name)) for name in files),
        "corrections": corrections,
        "labels": labels and Path(safe_name(labels)),
        "at_hand": False,
    }


def _options(stored: Any) -> Any:
    from ushapelet.io.options import ReadOptions

    return ReadOptions.from_mapping(stored)


def _without(settings: Any, name: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key != name}


# The fields that are not simply an object's attributes. A project is passed on, so it holds the
# names of its files and not where they were.
_PACKED: dict[str, Callable[[Any], dict[str, Any]]] = {
    "request": lambda request: {
        "files": [path.absolute().name for path in request.paths],
        "labels": request.labels and request.labels.name,
    },
    "reading": lambda reading: {"options": _without(reading.options.to_dict(), "labels")},
    "kernel_run": lambda run: {
        "settings": _without(run.settings, "init"),
        "init": run.settings.get("init"),
    },
}
_UNPACKED: dict[str, Callable[..., dict[str, Any]]] = {
    "request": _request,
    "reading": lambda options, **others: others | {"options": _options(options)},
    "kernel_run": lambda settings, init, result: {
        "settings": settings | ({} if init is None else {"init": list(init)}),
        "result": result,
    },
}
