import pytest

from dashboard_driver import Server, Tab
from downloads import download_figure
from project_work import run
from ushapelet.evaluation import QUESTIONS
from ushapelet_app.plots.evaluation import figures
from ushapelet_app.project import save_project
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Source
from voices import recordings, voice

SPEAKERS = "abcd"
SUBJECTS = "id,L500,L1000,L2000,R500,R1000,R2000\n" + "".join(
    f"{name}{f',{loss}' * 6}\n" for name, loss in zip(SPEAKERS, (5, 40, 60, 90), strict=True)
)


@pytest.fixture(scope="module")
def studied(browser, tmp_path_factory):
    """A tab on a project that holds every study, and their results."""
    folder = tmp_path_factory.mktemp("studies")
    (table := folder / "subjects.csv").write_text(SUBJECTS)
    sounds = [voice([300 + 200 * (k % 4), 1300], k, seconds=1) for k in range(8)]
    workspace = Workspace(Source("Voices", recordings(sounds, [*SPEAKERS * 2]), ""))
    for study in QUESTIONS:
        run(workspace, study, n_kernels=4, length="40", table=(table,))
    save_project(workspace.project(), folder / "voices.ushapelet")
    results = workspace.evaluate.results
    workspace.close()
    with Server(folder / "voices.ushapelet") as server:
        tab = Tab(browser, server.url)
        yield tab, results
        tab.page.close()
        assert tab.errors == []
        assert "Traceback" not in server.log, server.log


@pytest.mark.parametrize("study", QUESTIONS)
def test_each_figure_downloads_in_each_format_with_its_data(studied, study):
    tab, results = studied
    tab.go("Evaluate")
    tab.card("questions").get_by_text(QUESTIONS[study]).click()
    tab.card(f"{study}-1").wait_for()
    drawn = figures(results[study])
    groups = list(dict.fromkeys(figure.group for figure in drawn))
    for group in groups:
        if len(groups) > 1:
            tab.page.get_by_role("tab", name=group, exact=True).click()
        for place, figure in enumerate((one for one in drawn if one.group == group), 1):
            card = tab.card(f"{study}-{place}")
            card.get_by_role("heading", name=figure.title).wait_for()
            name = download_figure(tab, card.get_by_role("button", name="Download figure"))
            assert name == f"{study}-{figure.name}"
