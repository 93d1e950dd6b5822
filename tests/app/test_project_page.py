from dashboard_driver import DROP, Server
from hostile import write_table
from project_work import assert_same
from ushapelet_app.project import open_project


def save(tab, path, where="save-project"):
    with tab.page.expect_download() as arriving:
        tab.card(where).get_by_role("button", name="Save project").click()
    arriving.value.save_as(path)
    return arriving.value.suggested_filename


def summaries(folder):
    return " ".join(path.read_text() for path in folder.glob("state/kept/*/*/summary.json"))


def restore(tab):
    tab.card("offer").get_by_role("button", name="Restore").click()


def test_work_outlives_a_reload_and_a_killed_server(browser, open_tab, until, tmp_path):
    first, second = tmp_path / "first.ushapelet", tmp_path / "second.ushapelet"
    state = {"USHAPELET_STATE": str(tmp_path / "state")}
    with Server(**state) as server:
        tab = open_tab(server.url)
        tab.upload(write_table(tmp_path / "<b>心電図.csv"))
        tab.wait_for("36 series of 60 samples, in rows")
        tab.go("Search")
        tab.search("20")
        headline = tab.status.locator("h2").inner_text()
        tab.page.reload()
        tab.wait_for("心電図.csv: search, today")
        stranger = open_tab(server.url)
        stranger.go("Project")
        stranger.wait_for("The work of other tabs can be restored from here")
        restore(tab)
        tab.wait_for(headline)
        tab.go("Clusters")
        tab.button("Find clusters").click()
        tab.wait_for("3 clusters ·")
        tab.go("Search")
        assert save(tab, first) == "_b_心電図.ushapelet"
        until(lambda: '"clusters"], "unsaved": false' in summaries(tmp_path))
        assert stranger.card("offer").count() == 0
        assert "Traceback" not in server.log

    tab.wait_for("The connection to ushapelet is lost")
    with Server(first, **state) as server:
        fresh = open_tab(server.url)
        fresh.wait_for(headline)
        save(fresh, second)
        assert_same(open_project(first), open_project(second))

        tab.page.goto(server.url)
        tab.wait_for("心電図.csv: search and clusters, today")
        restore(tab)
        tab.card("offer").wait_for(state="hidden")
        save(tab, second)
        assert_same(open_project(first), open_project(second))
        assert "Traceback" not in server.log
        tab.requests.clear()  # they went to two servers


def test_unsaved_results_are_asked_about_and_survive_a_bad_project(tab, tmp_path):
    tab.search("50")
    tab.page.evaluate(DROP, ["bad.ushapelet", "PK, and no more"])
    tab.wait_for("bad.ushapelet is damaged, incomplete or not a ushapelet project")
    tab.upload(write_table(tmp_path / "other.csv"))
    tab.wait_for("Opening other.csv clears the run on Trace")
    tab.card("unsaved").get_by_role("button", name="Cancel").click()
    tab.go("Search")
    tab.wait_for("Best gap 0.75")

    tab.upload(tmp_path / "other.csv")
    save(tab, tmp_path / "trace.ushapelet", "unsaved")
    tab.page.get_by_role("button", name="Go on", exact=True).click()
    tab.wait_for("36 series of 60 samples, in rows")
    tab.go("Project")
    tab.card("open").locator("input[type=file]").set_input_files(tmp_path / "trace.ushapelet")
    tab.wait_for("200 series of 275 samples")
    tab.go("Search")
    tab.wait_for("Best gap 0.75")


def test_a_dropped_project_fills_every_page(tab, pytestconfig):
    content = (pytestconfig.rootpath / "tests/project/version_1.ushapelet").read_bytes()
    tab.page.evaluate(
        DROP.replace("[text]", "[Uint8Array.from(text)]"), ["1.ushapelet", [*content]]
    )
    tab.wait_for("<b>x</b>")
    tab.wait_for("Shape only")
    tab.button("Undo the threshold").click()
    tab.button("Undo the name").wait_for()
    tab.go("Second file")
    tab.wait_for("more.csv: 6 series")
    for page, text in {
        "Search": "Best gap 0.54",
        "Kernels": "2 kernels explain 70% of the variance",
        "Evaluate": "The data has little trend (0.13)",
        "Project": "Run 8: Structure study",
        "Data": "patterns.csv",
        "File and corrections": "To correct the reading, open patterns.csv",
    }.items():
        tab.go(page)
        tab.wait_for(text)


def test_two_runs_are_compared_and_one_is_brought_back(tab):
    for length in ("50", "30", "40"):
        tab.search(length)
        tab.wait_for(f"length {length}, in series")
        tab.wait_for("Finished in")
    tab.go("Project")
    tab.wait_for("Run 3: Search")
    tab.card("history").get_by_text("Run 1: Search").click()
    tab.card("run-1").get_by_text("Gap 0.75 at length 50").wait_for()
    asked = tab.card("differences").get_by_role("row", name="Length asked for")
    assert asked.inner_text().split()[-2:] == ["50", "40"]
    tab.plot("run-2", "view.model.renderers.length > 0")
    tab.card("run-1").get_by_role("button", name="Show on its page").click()
    tab.wait_for("Best gap 0.75, length 50")
    assert tab.field("Length").input_value() == "50"

    tab.go("Kernels")
    tab.choose("Kernels", "2")
    tab.button("Learn kernels").click()
    tab.button("Next: Evaluate").wait_for()
    tab.go("Project")
    tab.card("run-1").get_by_text("Run 4: Kernels").wait_for()  # not set beside a search
