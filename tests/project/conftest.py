import pytest

from hostile import write_table
from project_work import work_on_every_page
from ushapelet_app.project import save_project
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request, answer


@pytest.fixture(scope="package")
def project(tmp_path_factory):
    """Results on every page, for series with hostile names, from a file that is gone."""
    path = write_table(tmp_path_factory.mktemp("private") / "心電図 =1+2.csv")
    recipe = [{"step": "detrend"}]
    workspace = Workspace(answer(Request((path,), {"rate": 100.0}), recipe))
    assert workspace.source.earlier, workspace.source.notes
    path.unlink()
    work_on_every_page(workspace)
    return workspace.project()


@pytest.fixture(scope="package")
def saved(project, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "work.ushapelet"
    save_project(project, path)
    return path
