"""Studies that put a question to the data, each a generator of `StudyResult` snapshots.

`ushapelet_app.plots.evaluation.figures(result)` gives a result's titles and plots.
"""

from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from ushapelet.checks import one_of
from ushapelet.errors import InputError
from ushapelet.evaluation.results import QUESTIONS, StudyResult

if TYPE_CHECKING:
    from ushapelet.evaluation.runner import Snapshots

# Imported on first use, so that a study pays only for the libraries that it needs.
_HOMES = {
    "advice": "advising",
    "reconstruction": "rebuilding",
    "noise": "separation",
    "prediction": "predicting",
    "classification": "classifying",
    "auditory": "auditory_filters",
    "hearing": "speakers",
    "subjects": "across_subjects",
    "structure": "structural",
    "separate": "noises",
}

__all__ = ["QUESTIONS", "StudyResult", "evaluate", "settings_of"]


def evaluate(study: str, data: Any, **settings: Any) -> "Snapshots":
    """The snapshots of the study of that name in `QUESTIONS`. The last one is the result."""
    known = settings_of(study)
    if unknown := [name for name in settings if name not in known]:
        raise InputError(
            f'The study "{study}" has no setting "{unknown[0]}". It takes: {", ".join(known)}.'
        )
    return __getattr__(study.lower())(data, **settings)


def settings_of(study: str) -> list[str]:
    """The names of the settings that a study takes."""
    function = __getattr__(one_of("study", study, list(QUESTIONS)))
    return list(signature(function).parameters)[1:]


def __getattr__(name: str) -> Callable[..., Any]:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_HOMES]
