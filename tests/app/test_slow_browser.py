"""A busy computer draws a page late, while the server goes on sending changes to it."""

from dashboard_driver import DROP
from ushapelet_app.widgets.text import Text

# The Data page is made ready up to its plot, and is drawn only once `release` is called.
STALL = """() => {
    const view = Bokeh.require("models/layouts/layout_dom").LayoutDOMView.prototype
    const prepare = view.lazy_initialize
    const released = new Promise(resolve => window.release = resolve)
    view.lazy_initialize = async function () {
        await prepare.call(this)
        if (!this.model.css_classes.includes("recording")) return
        window.stalled = true
        await released
    }
}"""
ARRIVED = """text => [...Bokeh.documents[0].all_models].some(one => one.text?.includes?.(text))"""


def test_a_message_that_arrives_before_its_page_is_drawn_is_shown(tab):
    tab.page.evaluate(STALL)
    tab.go("Data")
    tab.page.wait_for_function("window.stalled")
    tab.wait_for("Opening…")
    tab.page.evaluate(DROP, ["bad.ushapelet", "PK, and no more"])
    tab.page.wait_for_function(ARRIVED, arg="is damaged")
    tab.page.evaluate("release()")
    tab.wait_for("bad.ushapelet is damaged")
    assert tab.page.get_by_text("Opening…").filter(visible=True).count() == 0


def test_text_is_hidden_by_a_style_and_keeps_its_others():
    text = Text(styles={"color": "red"})
    model = text.get_root()
    assert (model.visible, model.styles) == (True, {"color": "red", "display": "none"})
    text.say("Hello")
    assert (model.visible, model.styles) == (True, {"color": "red", "display": ""})


def test_rows_that_arrive_before_their_table_is_drawn_are_shown(tab):
    tab.page.evaluate(STALL)
    tab.go("Data")
    tab.page.wait_for_function("window.stalled")
    tab.page.evaluate(DROP, ["two.csv", "id,a,b,c,d\n<b>ant,1,2,4,3\nbee,4,1,3,2\ncat,1,5,3,2\n"])
    tab.page.wait_for_function(ARRIVED, arg="3 series")
    tab.page.evaluate("release()")
    tab.card("listing").get_by_role("cell", name="<b>ant", exact=True).wait_for()
    assert tab.card("listing").get_by_role("row").count() == 4
