import json

import numpy as np

from dashboard_driver import DROP

_LINE = "view.model.renderers[1].data_source.data"


def choose(tab, card, shown, wanted):
    tab.card(card).get_by_role("combobox").filter(has_text=shown).first.click()
    tab.page.get_by_role("menuitem", name=wanted, exact=True).click()


def test_files_are_dropped_asked_about_corrected_and_refused(tab, tmp_path):
    name = "$$x$$ &amp; `y` [z](z).csv"
    rows = "".join(f"01/0{month}/2024,{month}.5,0.{month}\n" for month in range(2, 7))
    tab.page.locator(".veil").wait_for(state="attached")
    tab.page.evaluate(DROP, [name, f"date,left,<b>right</b>\n{rows}"])
    tab.button("Day first").click()
    summary = tab.card("summary")
    summary.get_by_role("status").filter(has_text=name).wait_for()
    summary.get_by_text("2 series of 5 samples").wait_for()

    tab.button("Correct the reading").click()
    tab.card("preview").get_by_text("<b>right</b>").wait_for()
    choose(tab, "corrections", "Separate series", "Channels")
    summary.get_by_text("1 series of 5 samples in 2 channels").wait_for()
    choose(tab, "recording", "left", "<b>right</b>")
    tab.plot("recording", f"[...{_LINE}.y].join() == '0.2,0.3,0.4,0.5,0.6'")

    (tmp_path / "letter.txt").write_text("Dear reader,\nthere are no numbers here.\n")
    (tmp_path / "empty.csv").touch()
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    for file, cause in (("letter.txt", "letter"), ("empty.csv", "empty"), ("huge.csv", "1 GB")):
        tab.upload(tmp_path / file)
        alert = tab.page.get_by_role("alert").filter(has_text=cause)
        assert f"{name} is still loaded" in alert.inner_text()
    assert "in 2 channels" in summary.get_by_role("status").inner_text()


def test_a_folder_is_labelled_browsed_thinned_and_searched(tab, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(12):
        values = rng.normal(size=(40 + number, 2))
        values[5:25, 1] += 9 * np.sin(np.linspace(0, 6, 20)) * (number % 2)
        values[30] = np.nan if number == 3 else values[30]
        file = tmp_path / "birds" / ("crow", "wren")[number % 2] / f"{number}.csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(file, values, "%.4f", ",", header="pitch,wing", comments="")
    (tmp_path / "birds" / ".hidden.csv").write_text("not a table")
    tab.go("Data")
    tab.card("folder").locator("input").set_input_files(tmp_path / "birds")
    tab.wait_for("40 to 51 samples; 1 with gaps")
    choose(tab, "listing", "All", "wren (6)")
    tab.wait_for("6 of 12 series")
    tab.card("listing").get_by_text("1 (2.33%)").click()
    tab.card("recording").get_by_text("label wren").wait_for()
    tab.plot("recording", f"{_LINE}.y.length == 43")
    tab.button("Leave out").click()
    tab.wait_for("Ready: 11 series")
    tab.wait_for("no gaps")

    tab.go_on("Go to Search")
    tab.search("20")
    assert tab.status.inner_text().splitlines()[0].endswith("wing")
    tab.plot("series", "view.model.left[0].axis_label == 'wing'")
    assert tab.card("series").get_by_role("combobox").inner_text() == "wing"

    tab.go("Data")
    tab.button("Samples").click()
    tab.card("samples").get_by_text("Basic motions", exact=True).click()
    tab.button("Discard them and go on").click()
    tab.card("recording").get_by_role("combobox").filter(has_text="accelerometer x").wait_for()
    tab.go("Search")
    tab.card("orderline").get_by_text("Start a search").wait_for()
    assert not tab.card("orderline").locator("canvas").first.is_visible()


def test_a_recording_is_zoomed_cut_and_its_recipe_reused(tab, tmp_path):
    samples = np.arange(96 * 7000)  # more than one chunk of an upload
    noise = np.random.default_rng(0).normal(size=len(samples))
    np.save(tmp_path / "power.npy", np.sin(2 * np.pi * samples / 96) + noise / 20)
    tab.upload(tmp_path / "power.npy")
    tab.wait_for("Gives 7,000 series of 96 samples")
    tab.plot("recording", "view.model.renderers[0].data_source.get_length() >= 10")
    tab.drag("recording", 900, 100)
    tab.drag("recording", 1700, 900)
    tab.plot("recording", f"[2400, 2401, 2402].every(x => {_LINE}.x.includes(x))")

    tab.go("Search")
    tab.button("Cut it on the Data page").click()
    choose(tab, "prepare", "Cut into windows", "Cut by the calendar")
    tab.field("Sample spacing").fill("30 min")
    tab.field("First sample at").fill("1997-01-01")
    tab.button("Apply").click()
    tab.wait_for("Ready: 14,000 series of 48 samples")
    tab.card("recording").get_by_text("Series 1997-01-01").wait_for()
    name, recipe = tab.download("Save recipe")
    assert tab.download("Save recipe") == (name, recipe)
    (tmp_path / "days.json").write_bytes(recipe)
    steps = json.loads((tmp_path / "days.json").read_text())["steps"]
    assert [step["step"] for step in steps] == ["set_time", "cut_calendar"]

    tab.button("Undo").click()
    tab.wait_for("The recording is dated")
    tab.card("recipe").locator("input").set_input_files(tmp_path / "days.json")
    tab.wait_for("Ready: 14,000 series of 48 samples")


def test_rows_are_chosen_by_keys_and_several_are_left_out(tab):
    tab.go("Data")
    rows, marked = (tab.card("listing").get_by_role("row", selected=only) for only in (None, True))
    rows.nth(2).click()
    tab.page.keyboard.press("ArrowDown")
    third = rows.nth(3).get_by_role("cell").first.inner_text()
    tab.card("recording").get_by_text(f"Series {third} ").wait_for()
    rows.nth(5).click(modifiers=["Shift"])
    tab.page.keyboard.press("Shift+ArrowDown")
    rows.nth(4).click(modifiers=["Control"])
    names = [row.split()[0] for row in marked.all_inner_texts()]
    assert names == [rows.nth(row).inner_text().split()[0] for row in (3, 5, 6)]
    tab.button("Leave out").click()
    tab.wait_for("Ready: 197 series")
    tab.card("listing").get_by_text("197 series").wait_for()
    assert not set(names) & {row.split()[0] for row in rows.all_inner_texts()}
