"""The figures of the studies, drawn from their results alone."""

from ushapelet.evaluation import StudyResult
from ushapelet_app.plots.evaluation import advice, hearing, tasks
from ushapelet_app.plots.evaluation.parts import Figure
from ushapelet_app.plots.look import SCREEN, Look

__all__ = ["Figure", "figures"]

_FIGURES = {
    "advice": advice.sweeps,
    "structure": advice.structure,
    "reconstruction": tasks.reconstruction,
    "noise": tasks.noise,
    "prediction": tasks.prediction,
    "classification": tasks.classification,
    "auditory": hearing.filters,
}


def figures(result: StudyResult, look: Look = SCREEN, speaker: str | None = None) -> list[Figure]:
    """Those of a finished study, the main one first. One `speaker` is shown in detail."""
    if result.study in _FIGURES:
        return list(_FIGURES[result.study](result, look))
    across = hearing.subjects(result, look) if result.study == "subjects" else ()
    name = hearing.speakers_of(result)[0] if speaker is None else speaker
    return [*across, *hearing.speaker(result, name, look)]
