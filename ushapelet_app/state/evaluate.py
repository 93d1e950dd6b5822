"""A tab's studies: the settings and the run of each, and the results of those that finished."""

from collections.abc import Generator
from typing import Any

import param

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.evaluation import QUESTIONS, StudyResult, evaluate
from ushapelet.evaluation.holdout import labelled
from ushapelet.evaluation.results import METHOD_KEYS
from ushapelet.evaluation.sound import sound_rate
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.settings import SearchSettings

_SIZE = ("n_kernels", "length")
_SPLIT = ("held_out", "random_state")
# Each study's settings: those always on show, and those under "Advanced".
FIELDS = {
    "advice": ((), _SPLIT),
    "reconstruction": (_SIZE, _SPLIT),
    "noise": (("noise", "recording", "channel"), ("snr", *_SIZE, *_SPLIT)),
    "prediction": (("horizon", "channel"), ("predictor", *_SIZE, *_SPLIT)),
    "classification": ((), _SPLIT),
    "auditory": (_SIZE, _SPLIT),
    "hearing": (("reference",), ("method", *_SIZE, *_SPLIT)),
    "subjects": (("table", "reference"), ("method", *_SIZE, *_SPLIT)),
    "structure": (("channel",), ("random_state",)),
}
_NEEDS = dict.fromkeys(("auditory", "hearing", "subjects"), sound_rate)


class StudySettings(SearchSettings):
    length = param.String(
        "", label="Length", doc="In samples (64) or as a duration (20 ms). Empty chooses."
    )
    n_kernels: param.Selector[int] = param.Selector(
        label="Kernels",
        objects={"Automatic": 0, **{str(k): k for k in (2, 4, 8, 16, 32, 50, 64)}},
        doc="Automatic takes 16, or 32 for sound.",
    )
    method: param.Selector[str] = param.Selector(
        label="Method",
        objects=dict(METHOD_KEYS),
        doc="The thesis uses sparse coding.",
    )
    held_out: param.Selector[float] = param.Selector(
        label="Held out",
        default=0.3,
        objects={f"{share:.0%}": share for share in (0.1, 0.2, 0.3, 0.4, 0.5)},
        doc="The share of the data that the kernels do not learn from, and are scored on.",
    )
    noise: param.Selector[str] = param.Selector(
        label="Noise",
        objects={"White": "white", "Pink": "pink", "Babble": "babble", "My own": "own"},
    )
    snr: param.Selector[float] = param.Selector(
        label="Noise level",
        default=5.0,
        objects={"Faint (20 dB)": 20.0, "10 dB": 10.0, "5 dB": 5.0, "As loud (0 dB)": 0.0},
        doc="How far the added noise lies below the signal.",
    )
    horizon: param.Selector[int] = param.Selector(
        label="Steps ahead",
        objects={"Automatic": 0, **{str(h): h for h in (1, 3, 6, 12, 24, 48, 96)}},
    )
    predictor: param.Selector[str] = param.Selector(
        label="Predictor",
        objects={"Complete the window": "completion", "The thesis's (equation 3.7)": "window"},
        doc="The thesis's codes the recent past and repeats its last value. Completing continues "
        "the kernels that fit the latest changes, and does better.",
    )
    channel = param.Integer(0)
    recording = param.Parameter((), doc="The files of the user's own noise")
    reference = param.Parameter((), doc="The files of the reference speech")
    table = param.Parameter((), doc="The file of the subjects")

    def __init__(self, study: str) -> None:
        super().__init__()
        self.names = [name for names in FIELDS[study] for name in names]

    def arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.names}


def _blanks_as_none(arguments: dict[str, Any]) -> dict[str, Any]:
    """A widget's "Automatic" is 0 or empty text, and the library's is None."""
    options = dict(arguments)
    if "length" in options:
        options["length"] = options["length"].strip()
    for name in {*_SIZE, "horizon"} & set(options):
        options[name] = options[name] or None
    return options


class Study(Analysis):
    """One question. Its `snapshot` tells how the latest run is going."""

    def __init__(self, data: Dataset, study: str) -> None:
        super().__init__(data, StudySettings(study))
        self.study = study

    @property
    def obstacle(self) -> str:
        """What the data lacks for this study, as far as that can be told at a glance."""
        need = labelled if self.study == "classification" else _NEEDS.get(self.study)
        try:
            need and need(self.data)
        except InputError as error:
            return str(error)
        return ""

    def _seconds(self, data: Dataset, arguments: dict[str, Any]) -> float:
        from ushapelet.evaluation.cost import study_seconds

        if self.obstacle:
            return 0.0
        options = _blanks_as_none(arguments)
        return study_seconds(self.study, data, *map(options.get, (*_SIZE, "n_jobs")))

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        options = _blanks_as_none(arguments)
        recording = options.pop("recording", ())
        if options.get("noise") == "own":
            if not recording:
                raise InputError("Choose a recording of the noise alone, or another kind of noise.")
            options["noise"] = ushapelet.load(recording)
        if "reference" in options:
            options["reference"] = (
                ushapelet.load(paths) if (paths := options["reference"]) else None
            )
        if "table" in options:
            options["table"] = next(iter(options["table"]), None)
        yield from evaluate(self.study, data, **options)

    def _receive(self, report: StudyResult) -> None:
        self.snapshot = report

    def _clear(self) -> None:
        """A study's result is kept by `Evaluate`, until the next one is finished."""


class Evaluate(Analysis):
    """It runs nothing itself: each of `studies` has its own settings and job."""

    results: param.Parameter[dict[str, StudyResult]] = param.Parameter(
        doc="The finished results, by the name of their study. It is replaced, never changed."
    )
    chosen = param.String(next(iter(QUESTIONS)), doc="The study on show")

    def __init__(self, data: Dataset) -> None:
        super().__init__(data, SearchSettings())
        self.results = {}
        self.studies = {name: Study(data, name) for name in QUESTIONS}
        for study in self.studies.values():
            self.jobs += study.jobs
            study.param.watch(self._keep, "snapshot")

    def reset(self, data: Dataset) -> None:
        for study in self.studies.values():
            study.reset(data)
            study.settings.param.update(channel=0)
        super().reset(data)

    def _keep(self, event: param.parameterized.Event) -> None:
        if event.new and event.new.done:
            self.results = self.results | {event.new.study: event.new}

    def _clear(self) -> None:
        self.results = {}
