"""What every preparation step has: checked settings, a sentence, and a form."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.prepare.spans import plain_spacing, plain_span

Choices = Sequence[Any] | Callable[[Dataset], Iterable[Any]]


@dataclass(frozen=True)
class Field:
    """One setting of a step, as a form shows it.

    kind      "span" (samples or a duration, as text), "spacing" (that, or a rate), "text",
              "number", "switch", "choice" (one of `choices`) or "choices" (several)
    default   None stands for automatic; a form may pass empty text for it
    advanced  most users can leave it alone
    """

    name: str
    label: str
    kind: str
    default: Any
    choices: tuple[Any, ...]
    help: str
    advanced: bool


def setting(
    default: Any, kind: str, label: str, help: str, choices: Choices = (), advanced: bool = False
) -> Any:
    """Declare a field of a step. One without a label is kept in recipes but not shown."""
    about = {"kind": kind, "label": label, "help": help, "choices": choices, "advanced": advanced}
    return dataclasses.field(default=default, metadata=about)


@dataclass(frozen=True)
class Step(ABC):
    """A change to a Dataset, as plain data. The Dataset that it is given is never altered."""

    name: ClassVar[str]
    title: ClassVar[str]
    needs_even_spacing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, self._checked(field))

    @abstractmethod
    def describe(self) -> str:
        """What the step does, in a sentence."""

    def apply(self, data: Any) -> Dataset:
        """The prepared data. Its recipe ends with this step, automatic lengths filled in."""
        dataset = as_dataset(data)
        if reason := self.why_not(dataset):
            raise InputError(reason)
        settled, result = self._run(dataset)
        return replace(result, recipe=(*dataset.recipe, settled.to_dict()))

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return cls.why_not(data) is None

    @classmethod
    def why_not(cls, data: Dataset) -> str | None:
        """Why this kind of step cannot work on `data`, with the remedy; None if it can."""
        if not data.lengths.any():
            return "There are no series to prepare. Load some data first."
        if cls.needs_even_spacing and data.stamps is not None:
            return "The samples are unevenly spaced in time. Resample them first."
        return cls._obstacle(data)

    @classmethod
    def fields(cls, data: Dataset) -> list[Field]:
        """The settings, with the choices that `data` offers."""
        form = []
        for field in dataclasses.fields(cls):
            about = dict(field.metadata)
            choices = about.pop("choices")
            if about["label"]:
                choices = tuple(choices(data) if callable(choices) else choices)
                form.append(Field(field.name, default=field.default, choices=choices, **about))
        return form

    def to_dict(self) -> dict[str, Any]:
        """The step as JSON can hold it."""
        settings = dataclasses.asdict(self).items()
        return {"step": self.name} | {
            k: list(v) if isinstance(v, tuple) else v for k, v in settings
        }

    @classmethod
    def _obstacle(cls, data: Dataset) -> str | None:
        return None

    @abstractmethod
    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        """The step with whatever must stay the same for other files settled, and the result."""

    def _checked(self, field: dataclasses.Field) -> Any:
        value, about = getattr(self, field.name), field.metadata
        if value is None or (isinstance(value, str) and not value.strip()):
            return field.default
        convert, expected = _KINDS[about["kind"]]
        allowed = () if callable(about["choices"]) else about["choices"]
        try:
            return _among(allowed, convert(value)) if allowed else convert(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            expected = f"one of {listed(allowed, 'or', 20)}" if allowed else expected
            raise InputError(
                f'{self.title}: "{about["label"] or field.name}" cannot be {value!r}. '
                f"Give {expected}."
            ) from None


def listed(names: Iterable[object], last: str = "and", most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def channel_position(data: Dataset, channel: str) -> int:
    """The position of a channel given by name, in any letter case, or by number from 1."""
    if channel in data.channels:
        return data.channels.index(channel)
    for position, name in enumerate(data.channels):
        if name.casefold() == channel.casefold():
            return position
    if channel.isdecimal() and 1 <= int(channel) <= len(data.channels):
        return int(channel) - 1
    raise InputError(
        f'There is no channel "{channel}". Choose from {listed(data.channels, "or", 20)}.'
    )


def _among(allowed: Sequence[Any], value: str | tuple[str, ...]) -> Any:
    if isinstance(value, tuple):
        return tuple(_among(allowed, one) for one in value)
    return {str(one).casefold(): one for one in allowed}[value.strip().casefold()]


def _several(value: Any) -> tuple[str, ...]:
    many = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(map(str, value if many else [value])))


def _number(value: Any) -> float:
    if not 0 <= float(value) < float("inf"):
        raise ValueError(value)
    return float(value)


_KINDS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "span": (plain_span, 'a number of samples, or a duration like "200 ms" or "1 day"'),
    "spacing": (plain_spacing, 'a rate like "360 Hz", or a duration like "15 min"'),
    "text": (lambda value: str(value).strip(), "text"),
    "number": (_number, "a number of 0 or more"),
    "numbers": (lambda values: tuple(map(_number, values)), "a list of numbers"),
    "switch": ({True: True, False: False}.__getitem__, "True or False"),
    "choice": (str, "a name"),
    "choices": (_several, "a list of names"),
}
