import io

import numpy as np
import pandas as pd
import pytest

import ushapelet
from dashboard_driver import DROP, Server


def download(tab, label):
    return pd.read_csv(io.BytesIO(tab.download(label)[1]), dtype={"id": str})


def cluster(tab):
    tab.go("Clusters")
    tab.button("Find clusters").click()
    tab.button("Download labels").wait_for()


def test_trace_is_clustered_explored_and_judged(tab):
    cluster(tab)
    tab.wait_for("4 clusters · Rand index 1.00, ARI 1.00")
    for index in range(4):
        card = tab.card("cluster").nth(index)
        card.get_by_text("50 series, all with label").wait_for()
        card.get_by_text("Has the shape of series").wait_for()
    assert tab.plot("cluster", "view.model.renderers[2].data_source.data.x.length", 7) > 5
    assert not tab.page.get_by_role("tab", name="Timeline").is_visible()
    tab.page.set_viewport_size({"width": 1280, "height": 500})
    last = tab.card("cluster").last.bounding_box()
    key = tab.page.get_by_text("Left: some of a cluster").bounding_box()
    assert last["height"] >= 240
    assert last["y"] + last["height"] <= key["y"]
    tab.page.set_viewport_size({"width": 1280, "height": 720})

    tab.go("Map")
    least_certain = tab.card("members").get_by_role("cell").first
    name = least_certain.inner_text()
    least_certain.click()
    tab.card("member").get_by_text(f"Series {name} ").wait_for()
    dots = tab.dots("places")
    assert sorted(np.unique(dots["colour"], return_counts=True)[1]) == [50] * 4
    top = dots["y"].argmax()
    tab.page.mouse.click(*tab.locate("places", dots["x"][top], dots["y"][top]))
    tab.card("member").get_by_text(dots["cluster"][top]).wait_for()
    tab.card("members").get_by_role("row", selected=True).get_by_text(
        dots["cluster"][top]
    ).wait_for()
    own = dots["cluster"] == dots["cluster"][top]
    tab.page.mouse.move(*tab.locate("places", *(dots[a][own].min() - 0.01 for a in "xy")))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.locate("places", *(dots[a][own].max() + 0.01 for a in "xy")), steps=4)
    tab.page.mouse.up()
    tab.wait_for("50 series in the area")

    tab.go("Unusual")
    tab.card("member").get_by_text("Shaded: ").wait_for()
    tab.go("Evaluation")
    tab.card("confusion").get_by_text("50", exact=True).nth(3).wait_for()
    tab.button("Compare with k-means").click()
    tab.card("comparison").get_by_role("cell", name="k-means on orderlines").wait_for()
    tab.go("Export")
    tab.go("Tables")
    tab.choose("Table", "comparison")
    tab.card("tables").get_by_role("cell", name="k-means on orderlines").wait_for()
    tab.go("Clusters")

    tab.go("Steps")
    dots = tab.dots("agreement")
    tab.page.mouse.click(*tab.locate("agreement", 2, dots["y"][dots["x"] == 2][0]))
    tab.wait_for("2 clusters · ")
    tab.button("Undo the new number").click()
    tab.wait_for("4 clusters · ")


def test_the_expert_steers_and_assigns_a_second_file(tab, tmp_path):
    cluster(tab)
    tab.card("cluster").nth(1).get_by_role("button", name="Adjust").click()
    tab.card("threshold").get_by_text("exactly the 50 series").wait_for()
    tab.field("Name").fill("<b>dip</b>")
    tab.field("Name").press("Enter")
    tab.card("choices").get_by_text("<b>dip</b>").first.wait_for()

    distances = tab.dots("threshold")["x"]
    tab.drag("threshold", float(tab.field("Threshold").input_value()), distances.max() + 0.01)
    tab.card("threshold").get_by_text("150 would join").wait_for()
    tab.button("Apply").click()
    tab.button("Undo the threshold").wait_for()
    assert set(download(tab, "Download labels")["name"]) == {"<b>dip</b>"}
    tab.button("Undo the threshold").click()
    tab.button("Undo the name").wait_for()
    assert download(tab, "Download labels").equals(download(tab, "Download labels"))

    tab.choose("Merge with", "Cluster 3 (50)")
    tab.wait_for("3 clusters · ")
    tab.drag("member", 40, 120)
    tab.button("Make a cluster").click()
    tab.wait_for("4 clusters · ")
    labels = download(tab, "Download labels")

    tab.go("Second file")
    np.savetxt(tmp_path / "more.csv", ushapelet.samples.load("trace").series[::5], delimiter=",")
    tab.card("second-upload").locator("input[type=file]").first.set_input_files(
        tmp_path / "more.csv"
    )
    tab.wait_for("more.csv: 40 series")
    assert download(tab, "Download its labels")["name"].tolist() == labels["name"][::5].tolist()
    tab.page.evaluate(DROP, ["dropped.csv", (tmp_path / "more.csv").read_text()])
    tab.card("second").get_by_text("dropped.csv: 40 series").wait_for()


@pytest.fixture
def days(tmp_path):
    """Ten weeks of hourly values, high by day except at weekends."""
    hours = pd.date_range("2024-01-01", periods=70 * 24, freq="h")
    busy = (hours.day_of_week < 5) & (hours.hour >= 8) & (hours.hour < 17)
    load = 5 * busy + np.random.default_rng(0).normal(size=len(hours)) / 5
    pd.DataFrame({"time": hours, "load": load}).to_csv(tmp_path / "load.csv", index=False)
    with Server(tmp_path / "load.csv") as server:
        yield server
        assert "Traceback" not in server.log


def test_days_are_shown_along_their_recording(days, open_tab):
    tab = open_tab(days.url)
    tab.button("Apply").click()
    tab.wait_for("70 series of 24 samples")
    tab.go("Clusters")
    tab.choose("Clusters", "2")
    tab.choose("What matters", "Level and timing")
    cluster(tab)
    tab.card("cluster").first.get_by_text("50 series").wait_for()
    tab.card("cluster").first.get_by_text("Is high from").wait_for()
    tab.go("Timeline")
    saturday = pd.Timestamp("2024-02-03 12:00").value // 10**6
    tab.page.mouse.click(*tab.locate("timeline", saturday, 0.5))
    tab.card("member").get_by_text("Series 2024-02-03").wait_for()
    tab.card("member").get_by_text("Cluster 2").wait_for()
    tab.card("timeline").get_by_role("button", name="Download figure").click()
    bars = download(tab, "Numbers as CSV").set_index("id")
    assert bars.loc["2024-02-03", "cluster"] == "Cluster 2"
    assert bars.loc["2024-02-03", "x: Date"].startswith("2024-02-03")
    assert b">Feb<" in tab.download("SVG")[1]
    assert tab.download("PDF")[1].startswith(b"%PDF")
    assert tab.download("PNG")[1].startswith(b"\x89PNG")
