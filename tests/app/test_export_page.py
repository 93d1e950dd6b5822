import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dashboard_driver import Tab
from downloads import download_figure
from hostile import NAMES, write_table
from rendering import svg_text


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("export") / "日本.csv")


@pytest.fixture(scope="module")
def worked(browser, server, table):
    """A tab in which a search, a clustering, kernels and a study have been made."""
    logged, tab = len(server.log), Tab(browser, server.url)
    tab.go("Export")
    tab.wait_for("Nothing to export yet")
    tab.upload(table)
    tab.wait_for("36 series of 60 samples")
    tab.go("Search")
    tab.search("20")
    tab.go_on("Next: Clusters")
    tab.choose("Clusters", "3")
    tab.go("Steps")
    tab.button("Cluster by splitting").click()
    tab.button("Download labels").wait_for()
    tab.go("Adjust")
    tab.field("Name").fill(NAMES[4])
    tab.field("Name").press("Enter")
    tab.button("Undo the name").wait_for()
    tab.go_on("Next: Kernels")
    tab.choose("Kernels", "2")
    tab.button("Learn kernels").click()
    tab.wait_for("2 kernels explain")
    tab.go("Methods")
    tab.button("Compare on my data").click()
    tab.go_on("Next: Evaluate")
    tab.card("questions").get_by_text("next values").click()
    tab.card("about").get_by_text("repeating the last value").wait_for()
    tab.button("Run the study").click()
    tab.go_on("Next: Export")
    tab.button("Export everything").wait_for()
    yield tab
    tab.page.close()
    assert tab.errors == []
    assert "Traceback" not in server.log[logged:], server.log[logged:]


@pytest.mark.parametrize(
    ("page", "view", "cards"),
    [
        ("Data", "Series", "recording overview"),
        ("Data", "Structure", "structure"),
        ("Search", "Results", "series orderline matches progress"),
        ("Search", "All candidates", "map word gaps rand"),
        ("Clusters", "Overview", "cluster"),
        ("Clusters", "Map", "places member"),
        ("Clusters", "Steps", "splits"),
        ("Clusters", "Adjust", "threshold"),
        ("Kernels", "Signal", "objective timeline"),
        ("Kernels", "All kernels", "all-kernels all-spectra"),
        ("Kernels", "Chosen kernel", "aligned spectrum"),
        ("Kernels", "U-shapelets", "kernel-orderline shapelet-spectrum"),
        ("Kernels", "Methods", "invariant sliding"),
        ("Project", "Project", "run-1"),
    ],
)
def test_each_figure_downloads_in_each_format_with_its_data(worked, page, view, cards):
    worked.go(page)
    worked.go(view)
    for card in cards.split():
        if card == "word":
            dots = worked.dots("map")
            worked.page.mouse.click(*worked.locate("map", dots["x"][-1], dots["y"][-1]))
        buttons = worked.card(card).first.get_by_role("button", name="Download figure")
        for index in range(2 if card == "cluster" else 1):
            download_figure(worked, buttons.nth(index))


def test_the_agreement_plot_downloads(tab, table):
    """Apart from the others, since only an automatic number of clusters has one."""
    tab.upload(table)
    tab.wait_for("36 series of 60 samples")
    tab.go("Clusters")
    tab.button("Find clusters").click()
    tab.button("Download labels").wait_for()
    tab.go("Steps")
    download_figure(tab, tab.card("agreement").get_by_role("button", name="Download figure"))


def test_a_dialog_opened_again_gives_one_file_for_each_click(worked):
    worked.go("Search")
    worked.go("Results")
    names = []
    worked.page.on("download", lambda file: names.append(file.suggested_filename))
    for _ in range(2):
        worked.card("matches").get_by_role("button", name="Download figure").click()
        worked.download("Numbers as CSV")
        worked.download("SVG")
        worked.page.keyboard.press("Escape")
        worked.button("SVG").wait_for(state="hidden")
    assert names == ["matches.csv", "matches.svg"] * 2


def test_a_figure_keeps_its_zoom_its_selection_and_its_names(worked):
    worked.go("Search")
    dots = worked.dots("orderline")
    marked = np.flatnonzero(dots["id"] == NAMES[1])[0]
    worked.page.mouse.move(*worked.locate("orderline", dots["x"][marked], dots["y"][marked]))
    tip = worked.page.locator(".bk-tooltip-row-value").filter(visible=True).first
    assert tip.inner_text() in dots["id"]
    near = np.sort(dots["x"])[11]
    worked.page.mouse.move(*worked.locate("orderline", -0.01, 0))
    worked.page.mouse.down()
    worked.page.mouse.move(*worked.locate("orderline", near + 0.05, 1), steps=4)
    worked.page.mouse.up()
    worked.plot("orderline", f"view.model.x_range.end < {near + 0.1}")
    worked.card("orderline").get_by_role("button", name="Download figure").focus()
    worked.page.keyboard.press("Enter")
    worked.field("Title").fill(NAMES[2] * 2)
    worked.choose("Size", "One column (85 mm)")
    worked.choose("PNG resolution", "150 dpi")
    worked.card("figure-dialog").get_by_alt_text("Preview").wait_for()
    numbers = pd.read_csv(io.BytesIO(worked.download("Numbers as CSV")[1]))
    assert numbers["id"].count() == np.count_nonzero(dots["x"] <= near + 0.05) < 36
    assert numbers[numbers["part"].str.startswith("dots") & numbers["id"].isna()].iloc[0, 1] == 0
    assert Image.open(io.BytesIO(worked.download("PNG")[1])).width == 501
    words = svg_text(worked.download("SVG")[1])
    assert NAMES[1] in words
    assert NAMES[2] * 2 in words
    worked.page.keyboard.press("Escape")


def test_the_page_gives_a_report_tables_a_script_and_everything(worked, table, monkeypatch):
    worked.go("Export")
    report = worked.page.frame_locator("iframe[title=Report]")
    report.get_by_text(f"Renamed Cluster 1 to {NAMES[4]}.").wait_for()
    report.get_by_role("cell", name=NAMES[1], exact=True).first.wait_for()
    assert report.locator("img").first.evaluate("image => image.naturalWidth") > 100

    worked.go("Tables")
    worked.card("tables").get_by_role("cell", name=NAMES[1], exact=True).first.wait_for()
    name, labels = worked.download("Download as CSV")
    worked.go("Figures")
    worked.choose("Figure", "clusters-map")
    worked.wait_for("A map of the series")
    assert NAMES[4] in svg_text(worked.download("SVG")[1])

    worked.go("Python")
    worked.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    worked.button("Copy as Python").click()
    worked.button("Copied").wait_for()
    script, names = worked.page.evaluate("navigator.clipboard.readText()"), {}
    monkeypatch.chdir(table.parent)
    exec(script, names)
    assert names["labels"].tolist() == pd.read_csv(io.BytesIO(labels))["cluster"].tolist()

    archive = zipfile.ZipFile(io.BytesIO(worked.download("Export everything")[1]))
    assert (archive.read(name), archive.read("analysis.py").decode()) == (labels, script)
    assert archive.read("report.html") == worked.download("Download the report")[1]
    assert {"events.csv", "figures/search-best.pdf", "tables.xlsx"} <= set(archive.namelist())
    home = "/".join(worked.page.url.split("/")[:3])
    assert all(url.startswith((home, "data:", "blob:")) for url in worked.requests)
