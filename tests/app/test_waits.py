"""The page says how long a run will take."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import ushapelet
from project_work import settle
from ushapelet import samples
from ushapelet.evaluation.cost import study_seconds
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.run_bar import roughly
from ushapelet_app.work.sources import from_sample
from voices import recordings, voice


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (7.9, ""),
        (8, "10 seconds"),
        (50, "a minute"),
        (280, "5 minutes"),
        (3000, "an hour"),
        (120_000, "a day"),
        (140_000, "2 days"),
        (1.1e8, "1,000 days"),
    ],
)
def test_a_wait_is_rounded(seconds, words):
    assert roughly(seconds) == words


def foreseen(workspace, name, **settings):
    analysis = workspace.analysis(name)
    analysis.settings.param.update(**settings)
    analysis.foresee()
    settle(workspace.poll)
    assert [job.error for job in analysis.jobs if job.error] == []
    return analysis.expected


@pytest.mark.parametrize(
    ("name", "job"), [("search", "search"), ("clusters", "cluster"), ("kernels", "learn")]
)
def test_the_wait_is_the_engines_for_the_settings(workspace, name, job):
    cost = ushapelet.estimate(job, workspace.source.data, length=40)
    assert foreseen(workspace, name, length="40") == cost.seconds > 0
    assert foreseen(workspace, name, length="no length") == 0


def test_nothing_is_said_of_a_cluster_or_of_a_study_that_cannot_run(workspace):
    assert foreseen(Workspace(from_sample("trace"), {"executor": "elsewhere"}), "search") == 0
    assert foreseen(workspace, "hearing") == 0 < foreseen(workspace, "reconstruction")


def test_a_study_takes_longer_with_more_speakers_but_not_with_ever_more_series():
    few, many = (recordings([voice([500])] * count, range(count)) for count in (4, 40))
    hearing = [study_seconds("hearing", data, None, None, 1) for data in (few, many)]
    assert hearing[1] == pytest.approx(7 * hearing[0], rel=0.2)
    sets = (samples.cylinder_bell_funnel(count) for count in (5_000, 20_000))
    assert len({study_seconds("noise", data, None, None, 1) for data in sets}) == 1


def test_the_page_tells_a_long_wait_and_follows_the_settings(tab, tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).random((40, 250_000), np.float32))
    tab.upload(tmp_path / "noise.npy")
    tab.wait_for("40 series of 250,000 samples")
    tab.go("Search")
    tab.button("Advanced").click()
    tab.choose("Strategy", "Exact")
    expect(tab.status).to_contain_text(re.compile("A run takes about .*(hour|day)"), timeout=90_000)
    tab.page.get_by_role("dialog").get_by_label("close").click()
    tab.field("Length").fill("999999")
    tab.field("Length").press("Enter")
    expect(tab.status).not_to_contain_text("A run takes", timeout=90_000)


def test_a_long_run_updates_its_page_seldom_and_at_its_end(workspace):
    job, told = workspace.search.job, []
    workspace.search.param.watch(lambda _: told.append(job.elapsed), "news")
    job.status = "running"
    for step in range(1, 2001):
        job.elapsed = step / 20
    assert 50 < len(told) < 75 and np.diff(told).max() < 2.1
    job.param.update(elapsed=100.01, status="done")
    assert told[-1] == 100.01
