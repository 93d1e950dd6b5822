"""Recipes: lists of steps that are applied in order, stored as JSON and used on other files."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.prepare.around import CutAtAnnotations, CutAtPeaks
from ushapelet.prepare.audio import Envelope, Mfcc
from ushapelet.prepare.cleaning import ChooseChannels, Detrend, FillGaps, LeaveOut
from ushapelet.prepare.cuts import CutCalendar, CutWindows
from ushapelet.prepare.resample import Resample
from ushapelet.prepare.step import Step, listed
from ushapelet.prepare.timing import SetTime

Recipe = Iterable[Step | Mapping[str, Any]]

CUTS: tuple[type[Step], ...] = (CutWindows, CutCalendar, CutAtPeaks, CutAtAnnotations)
STEPS: tuple[type[Step], ...] = (
    *(SetTime, ChooseChannels, Resample, FillGaps, Detrend, Mfcc, Envelope),
    *CUTS,
    LeaveOut,
)
_FORMAT = "ushapelet recipe"
_VERSION = 1
_MAX_BYTES = 50_000_000


def as_steps(recipe: Recipe) -> list[Step]:
    """Steps from steps, or from the plain data in `Dataset.recipe`."""
    return [step if isinstance(step, Step) else _from_dict(step) for step in recipe]


def apply(data: Any, recipe: Recipe) -> Dataset:
    """The data after each step in turn. The original is not changed."""
    prepared = as_dataset(data)
    steps = as_steps(recipe)
    for number, step in enumerate(steps, 1):
        try:
            prepared = step.apply(prepared)
        except InputError as error:
            if len(steps) == 1:
                raise
            raise InputError(f"Step {number} ({step.title}): {error}") from None
    return prepared


def describe(recipe: Recipe) -> list[str]:
    """A sentence for each step."""
    return [step.describe() for step in as_steps(recipe)]


def to_json(recipe: Recipe) -> str:
    steps = [step.to_dict() for step in as_steps(recipe)]
    return json.dumps({"format": _FORMAT, "version": _VERSION, "steps": steps}, indent=2) + "\n"


def from_json(text: str | bytes) -> list[Step]:
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a recipe ({error}). Choose a saved recipe file.") from None
    known = isinstance(stored, dict) and stored.get("format") == _FORMAT
    if not known or not isinstance(stored.get("steps"), list):
        raise InputError("This JSON is not a recipe. Choose a saved recipe file.")
    if stored.get("version") != _VERSION:
        raise InputError(
            f"The recipe has version {stored.get('version')}, and this ushapelet reads version "
            f"{_VERSION}. Update ushapelet."
        )
    return as_steps(stored["steps"])


def save_recipe(recipe: Recipe, path: str | PathLike[str]) -> None:
    """Write a recipe, such as `data.recipe`. A file that is not a recipe is never overwritten."""
    target, text = Path(path), to_json(recipe)
    try:
        if target.is_file() and target.stat().st_size:
            with target.open("rb") as existing:
                if _FORMAT.encode() not in existing.read(200):
                    raise InputError(f"{target} exists and is not a recipe. Choose another name.")
        target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Save the recipe elsewhere.") from None


def load_recipe(path: str | PathLike[str]) -> list[Step]:
    source = Path(path)
    try:
        if source.stat().st_size > _MAX_BYTES:
            raise InputError("This is too large to be a recipe. Choose a saved recipe file.")
        return from_json(source.read_bytes())
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}. Check the recipe's path.") from None
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None


def _from_dict(stored: Any) -> Step:
    settings = dict(stored) if isinstance(stored, Mapping) else {"step": stored}
    name = settings.pop("step", None)
    kind = next((kind for kind in STEPS if kind.name == name), None)
    if kind is None:
        names = listed((kind.name for kind in STEPS), "or", len(STEPS))
        raise InputError(f'There is no step "{name}". Use {names}.')
    known = [field.name for field in dataclasses.fields(kind)]
    if unknown := [key for key in settings if key not in known]:
        raise InputError(f'"{name}" has no setting "{unknown[0]}". Use {listed(known, "or", 9)}.')
    return kind(**settings)
