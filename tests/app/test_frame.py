import subprocess
import sys

import holoviews as hv
import panel as pn
from bokeh.document import Document
from bokeh.document.models import DocumentModelManager
from bokeh.models import Span
from panel.io.state import set_curdoc
from playwright.sync_api import expect

from ushapelet_app.frame import create_app
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.live_plot import LivePlot
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import Text


def test_a_page_leaves_no_global_link_that_would_keep_its_data_alive():
    def links():
        return len(pn.state.param.watchers.get("busy", {}).get("value", []))

    before = links()
    with set_curdoc(Document()):
        create_app()
    assert links() == before


def test_the_opening_page_imports_no_other_page_and_no_compiler():
    script = "import sys, ushapelet_app.frame as f; f.create_app(); print(*sys.modules)"
    script = f"import ushapelet_app.state.warmup as w; w.start_warm_up = lambda: None; {script}"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    pages = {name.split(".")[2] for name in modules if name.startswith("ushapelet_app.pages.")}
    assert pages == {"search", "pointer", "wording"}
    assert {"numba", "ushapelet.clustering", "ushapelet.kernels"}.isdisjoint(modules)


def test_a_hidden_drawing_waits_and_many_changes_cost_one_drawing():
    document, drawn, timers = Document(), [], []
    document.add_timeout_callback = lambda callback, delay: timers.append(callback)
    holder, text = stack(visible=False), Text("a")
    painter = Painter(document, poll=lambda: False).within(holder)
    painter.follow(lambda: drawn.append(text.object), text.param.object, rest=0)

    def settle():
        while timers:
            timers.pop()()

    for letter in "bc":
        text.say(letter)
        settle()
    assert drawn == []
    holder.visible = True
    settle()
    assert drawn == ["c"]


def test_a_redrawn_plot_has_its_tabs_models_listed_only_if_it_gained_one(monkeypatch):
    def curve(top, *hooks):
        return hv.Overlay([hv.Curve([0, top])]).opts(hooks=list(hooks), backend="bokeh")

    hv.renderer("bokeh")
    document, plot, listed, line = Document(), LivePlot(), [], Span(location=1)
    plot.draw(curve(1))
    document.add_root(root := plot.layout.get_root(document))
    recompute = DocumentModelManager.recompute
    monkeypatch.setattr(DocumentModelManager, "recompute", lambda m: listed.append(recompute(m)))
    plot.draw(curve(2))
    (source,) = (model for model in root.references() if hasattr(model, "data"))
    assert (list(source.data["y"]), listed) == ([0, 2], [])
    plot.draw(curve(3, lambda drawn, _: drawn.state.add_layout(line)))
    assert line.id in document.models


def test_a_long_name_leaves_the_header_in_the_window(tab, tmp_path):
    (path := tmp_path / f"{'long' * 30}.csv").write_text("1,2,3,5,4\n" * 7)
    tab.upload(path)
    tab.card("source").get_by_text("longlong").wait_for()
    expect(tab.button("Toggle theme")).to_be_in_viewport(ratio=1)


def test_a_dialog_opens_while_the_page_loads_and_gives_the_focus_back(tab):
    tab.button("Advanced").press("Enter")
    tab.page.get_by_role("dialog").press("Escape")
    tab.page.get_by_role("dialog").wait_for(state="hidden")
    expect(tab.button("Advanced")).to_be_focused()


def test_a_narrow_window_keeps_the_header_and_the_status_readable(tab):
    tab.page.set_viewport_size({"width": 800, "height": 900})
    tab.go("Clusters")
    tab.button("Find clusters").wait_for()
    expect(tab.button("Toggle theme")).to_be_in_viewport(ratio=1)
    assert tab.status.bounding_box()["width"] > 250
