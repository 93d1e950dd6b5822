import numpy as np


def test_an_upload_is_read_and_a_bad_one_keeps_it(tab, tmp_path):
    rows = np.random.default_rng(0).normal(size=(12, 40))
    np.savetxt(tmp_path / "beats.tsv", np.c_[np.arange(12) % 2, rows], "%.4g", "\t")
    (tmp_path / "letter.txt").write_text("Dear reader,\nthere are no numbers here.\n")
    (tmp_path / "empty.csv").touch()
    tab.upload(tmp_path / "beats.tsv")
    tab.wait_for("labels from column 1")
    for name, cause in (("letter.txt", "letter.txt"), ("empty.csv", "empty")):
        tab.upload(tmp_path / name)
        alert = tab.page.get_by_role("alert").filter(has_text=cause)
        assert "beats.tsv is still loaded" in alert.inner_text()
        tab.card("summary").get_by_text("12 series of 40 samples").wait_for()


def test_an_upload_may_exceed_a_websocket_message(tab, tmp_path):
    line = ",".join(f"{value:.17f}" for value in np.random.default_rng(0).random(1000))
    (tmp_path / "big.csv").write_text(f"{line}\n" * 1200)
    tab.upload(tmp_path / "big.csv")
    tab.card("summary").get_by_text("1,200 series of 1,000 samples").wait_for()


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(tab, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    tab.upload(tmp_path / "huge.csv")
    assert "up to 1 GB" in tab.page.get_by_role("alert").inner_text()


def test_a_name_stays_text(tab, tmp_path):
    name = "$$x$$ &amp; `y` [z](z).csv"
    (tmp_path / name).write_text("0.5,1.5,0.2\n1.1,0.3,0.9\n")
    tab.upload(tmp_path / name)
    tab.card("summary").get_by_role("status").filter(has_text=name).wait_for()


def test_a_multichannel_sample_has_named_channels_and_seconds(tab):
    tab.go("Data")
    tab.card("samples").get_by_text("Basic motions", exact=True).click()
    tab.plot("overview", "view.model.left[0].axis_label == 'accelerometer x'")
    tab.card("overview").get_by_role("combobox").click()
    tab.page.get_by_role("menuitem", name="gyroscope z").click()
    tab.plot("overview", "view.model.left[0].axis_label == 'gyroscope z'")
    tab.go("Search")
    tab.search("2 s")
    headline = tab.status.inner_text().splitlines()[0]
    assert "length 20 (2 s)" in headline
    tab.plot("series", f"view.model.left[0].axis_label == '{headline.split(', ')[-1]}'")
    assert tab.plot("series", "view.model.below[0].axis_label") == "Time (s)"


def test_trace_falls_into_its_four_classes(tab):
    tab.go("Clusters")
    tab.field("Length").fill("30")
    tab.button("Find clusters").click()
    tab.wait_for("4 clusters · Rand index 1.00, ARI 1.00")
    for index in range(4):
        tab.card("cluster").nth(index).get_by_text("50 with label").wait_for()
        assert tab.plot("cluster", "view.model.renderers[1].data_source.data.x.length", index) > 500
