"""Project files: data, settings, results and the run history in one file."""

from ushapelet_app.project.archive import open_project, save_project
from ushapelet_app.project.contents import Project, Run

__all__ = ["Project", "Run", "open_project", "save_project"]
