"""The Evaluate page: a list of questions, each answered by a study of the data."""

from ushapelet_app.pages.evaluate.page import EvaluatePage

__all__ = ["EvaluatePage"]
