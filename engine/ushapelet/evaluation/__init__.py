"""Studies that put a question to the data, each a generator of `StudyResult` snapshots.

`ushapelet_app.plots.evaluation.figures(result, look)` draws a result.
"""

from ushapelet.evaluation.results import QUESTIONS, StudyResult

__all__ = ["QUESTIONS", "StudyResult"]
