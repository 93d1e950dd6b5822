import re

import numpy as np
import pandas as pd
import pytest

import ushapelet
from ushapelet_app.pages.search.results import explain_order


@pytest.fixture
def searched(tab):
    tab.search("50")
    tab.wait_for("of the best u-shapelet")
    return tab


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """So many series that an exact search outlasts any test."""
    path = tmp_path_factory.mktemp("large") / "walks.csv"
    walks = np.random.default_rng(0).normal(size=(3000, 400)).cumsum(axis=1)
    np.savetxt(path, walks, fmt="%.2f", delimiter=",")
    return path


def start_endless_search(tab, path):
    tab.upload(path)
    tab.wait_for("3,000 series of 400 samples")
    tab.go("Search")
    tab.button("Advanced").click()
    tab.page.get_by_role("combobox").filter(has_text="Automatic").click()
    tab.page.get_by_role("menuitem", name="Exact").click()
    tab.page.get_by_role("dialog").get_by_label("close").click()
    tab.button("Start search").click()
    tab.wait_for("Best gap")


def click_dot(tab, card, dots, index):
    tab.page.mouse.click(*tab.locate(card, dots["x"][index], dots["y"][index]))


def test_one_click_shows_a_result_that_fits_the_window_in_both_themes(tab):
    tab.search()
    assert re.match(r"Best gap 0\.\d\d, length \d+, in series \d+", tab.status.inner_text())
    assert len(tab.dots("orderline")["x"]) == 200
    light = tab.plot("matches", "view.model.background_fill_color")
    tab.button("Toggle theme").click()
    tab.plot("matches", f"view.model.background_fill_color != '{light}'")
    for name in ("series", "orderline", "matches", "ranking", "progress"):
        box = tab.card(name).bounding_box()
        assert box["x"] + box["width"] <= 1280
        assert box["y"] + box["height"] <= 720


def test_a_dot_names_its_series_and_shows_its_match(searched):
    assert "Best gap 0.75, length 50" in searched.status.inner_text()
    dots = searched.dots("orderline")
    farthest = dots["x"].argmax()
    click_dot(searched, "orderline", dots, farthest)
    searched.wait_for(f"at distance {dots['x'][farthest]:.2f}")
    searched.page.locator(".bk-tooltip-row-value", has_text=dots["id"][farthest]).first.wait_for()
    searched.card("series").get_by_text(f"Series {dots['id'][farthest]} ").wait_for()


def test_any_series_can_be_reached(tab):
    for name, title in (("Previous series", "Series 200 "), ("Next series", "Series 1 ")):
        tab.button(name).click()
        tab.card("series").get_by_text(title).wait_for()
        tab.page.get_by_role("tooltip", name=name).wait_for()
    tab.field("Go to series").fill("57")
    tab.field("Go to series").press("Enter")
    tab.card("series").get_by_text("Series 57 ").wait_for()


def test_a_runner_up_can_be_shown_and_zoom_survives_it(searched, until):
    whole = searched.x_range("orderline")
    searched.drag("orderline", 0.2, 0.6, rise=60)
    until(lambda: searched.x_range("orderline") != whole)
    zoomed, before = searched.x_range("orderline"), searched.dots("orderline")["x"]
    searched.card("ranking").get_by_role("row").nth(2).click()
    searched.wait_for("of a runner-up")
    until(lambda: not np.array_equal(searched.dots("orderline")["x"], before))
    assert searched.x_range("orderline") == zoomed
    searched.button("Back to the best").click()
    until(lambda: np.array_equal(searched.dots("orderline")["x"], before))


def test_a_brushed_stretch_gets_its_orderline_without_a_search(tab):
    tab.drag("series", 39.5, 89.5)
    tab.wait_for("of your stretch")
    expected = ushapelet.score(ushapelet.samples.load("trace"), 0, 40, 50)
    np.testing.assert_allclose(tab.dots("orderline")["x"], expected.orderline)


def test_a_candidate_on_the_map_shows_its_word_and_orderline(searched):
    searched.go("All candidates")
    searched.plot("map", "view.model.renderers.some(r => r.data_source.data.word?.length > 500)")
    searched.card("map").get_by_text("Click a dot").wait_for()
    dots = searched.dots("map")
    assert {"good", "outlier"} <= set(dots["kind"])
    highest = dots["y"].argmax()
    click_dot(searched, "map", dots, highest)
    searched.wait_for("of the chosen candidate")
    searched.card("word").get_by_text(re.compile("^[a-d]{16}$")).wait_for()
    assert searched.plot("gaps", "view.model.renderers.length")
    assert len(searched.dots("rand")["x"]) > 100


def test_a_change_marks_the_result_and_a_bad_length_keeps_it(searched):
    searched.field("Length").fill("9999")
    searched.field("Length").press("Enter")
    searched.wait_for("Out of date")
    searched.button("Start search").click()
    assert "9,999" in searched.page.get_by_role("alert").inner_text().replace("9999", "9,999")
    assert "Best gap 0.75" in searched.status.inner_text()


def test_pause_resume_and_stop_leave_another_tab_alone(open_tab, large_file):
    busy, other = open_tab(), open_tab()
    start_endless_search(busy, large_file)
    busy.button("Pause").click()
    busy.wait_for("Paused")
    paused = busy.status.inner_text()
    other.search("50")
    assert "Best gap 0.75" in other.status.inner_text()
    assert busy.status.inner_text() == paused
    busy.button("Resume").click()
    busy.wait_for("candidates a second")
    busy.button("Stop").click()
    busy.wait_for("Stopped. Not proven best")
    assert len(busy.dots("orderline")["x"]) < 3000


def test_closing_a_tab_mid_search_removes_its_upload(tab, server, large_file, until):
    def uploads():
        return set(server.temp.glob("ushapelet-*"))

    others = uploads()
    start_endless_search(tab, large_file)
    (own,) = uploads() - others
    tab.page.close()
    until(lambda: not own.exists())


def test_names_that_look_like_markup_stay_text(tab, tmp_path):
    data = ushapelet.samples.hidden_patterns(20, 60, 2, background=0)
    names = [f"<b>x{number}</b> $$a$$" for number in range(20)]
    table = pd.DataFrame(np.array(data.series), index=pd.Index(names, name="id"))
    table.to_csv(tmp_path / "names.csv")
    tab.upload(tmp_path / "names.csv")
    tab.wait_for("20 series of 60 samples")
    tab.go("Search")
    tab.search("12")
    name = tab.status.inner_text().splitlines()[0].split("in series ")[1]
    assert name in names
    tab.card("series").get_by_text(name).wait_for()
    tab.card("ranking").get_by_text(name).first.wait_for()
    tab.wait_for("of the best u-shapelet")
    dots = tab.dots("orderline")
    own = dots["x"].argmin()
    tab.page.mouse.move(*tab.locate("orderline", dots["x"][own], dots["y"][own]))
    tab.page.locator(".bk-tooltip-row-value").get_by_text(name).wait_for()


def test_the_ranking_says_why_a_larger_gap_stands_lower():
    assert "evenly spread" in explain_order([0.27, 0.30, 0.18])
    assert "evenly spread" not in explain_order([0.721, 0.724, 0.44])
