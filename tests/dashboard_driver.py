"""Start the dashboard and work it in Chromium, for the browser tests and the benchmark."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

_SERVE = (
    "import sys; from pathlib import Path; from ushapelet_app.server import serve; "
    "serve([Path(file) for file in sys.argv[1:]], 0, False)"
)
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

# The Bokeh view of the plot in the card with a given class.
_VIEW = """
([name, index]) => [...Bokeh.index.all_views()]
    .filter(view => view.model.type == "Figure" && view.el.offsetWidth > 0)
    .filter(view => {
        while (view && !view.model.css_classes?.includes(name)) view = view.parent
        return view
    })[index]
"""

# Whether the page or view of a name has taken the place of the one before.
_SWITCHED = """
name => [...Bokeh.index.all_views()]
    .filter(view => view.model.tags.includes(name) && view.parent.el.offsetWidth > 0)
    .every(view => view.el.offsetWidth > 0)
"""

# Whether an element shows a text, in whatever shadow tree.
SAYS = """
function says(node, text) {
    if (node.nodeType == Node.TEXT_NODE) return node.data.includes(text)
    if (node.nodeName == "SCRIPT" || node.nodeName == "STYLE") return false
    return [...(node.shadowRoot ?? node).childNodes].some(child => says(child, text))
}
"""

# Drops a file of a name and a text on the window.
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([text], name))
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))
}"""


def find_chromium():
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


class Server:
    """The dashboard in a process of its own, with its output in `log` and its own temp folder."""

    def __init__(self, *files, command=None, **environment):
        self._folder = tempfile.TemporaryDirectory(prefix="dashboard-")
        self.temp = Path(self._folder.name)
        self._log = self.temp / "log"
        own = dict.fromkeys(("TMPDIR", "USHAPELET_STATE"), str(self.temp))
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, *(command or ["-c", _SERVE]), *map(str, files)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | own | environment,
            )
        self.url = None

    def __enter__(self):
        if self.url is None:
            printed = re.search(r"http://\S+", self.process.stdout.readline())
            assert printed, self.log
            self.url = printed[0]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()


class Tab:
    """A browser tab on the dashboard. Cards are found by their CSS class."""

    def __init__(self, browser, url, size=(1280, 720)):
        self.page = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
        self.page.set_default_timeout(90_000)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self._note)
        self.page.goto(url)
        # Polled more often than a locator is, since the benchmark times it.
        texts = ["Start search", "Samples", "Find clusters"]
        opened = f"{texts}.some(text => ({SAYS})(document.body, text))"
        self.page.wait_for_function(opened, polling=40)

    def _note(self, error):
        # Panel throws this, to no effect, on drawing a widget again before it was first drawn.
        if "reading 'unmount'" not in error.message:
            self.errors.append(error.stack or error.message)

    @property
    def status(self):
        return self.card("status").get_by_role("status")

    def card(self, name):
        return self.page.locator(f".{name}").filter(visible=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).filter(visible=True)

    def go(self, name):
        """A click that found a like-named button of the page before would wait for ever."""
        self.page.get_by_role("tab", name=name).first.click()
        self.page.wait_for_function(_SWITCHED, arg=name)

    def go_on(self, label):
        """Click a button whose last word is the page that it leads to."""
        self.button(label).click()
        self.page.wait_for_function(_SWITCHED, arg=label.split()[-1])

    def wait_for(self, text):
        self.page.get_by_text(text).filter(visible=True).first.wait_for()

    def search(self, length=None):
        """Run a search to its end."""
        if length is not None:
            self.field("Length").fill(length)
        self.button("Start search").click()
        self.wait_for("Finished in")

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).filter(visible=True).click()
        self.page.get_by_role("menuitem", name=option, exact=True).click()

    def download(self, label):
        """The name and the bytes of the file that a button gives."""
        with self.page.expect_download() as arriving:
            self.page.get_by_role("button", name=label, exact=True).click()
        return arriving.value.suggested_filename, Path(arriving.value.path()).read_bytes()

    def upload(self, path):
        self.go("Data")
        self.card("upload").locator("input[type=file]").set_input_files(path)

    def plot(self, name, expression, index=0):
        """Evaluate JavaScript on a card's plot, which it knows as `view`, until it is truthy."""
        script = f"(which) => {{ const view = ({_VIEW})(which); return view && ({expression}) }}"
        return self.page.wait_for_function(script, arg=[name, index]).json_value()

    def dots(self, name):
        """The columns of a plot's clickable dots."""
        columns = self.plot(
            name,
            """Object.fromEntries(Object.entries(view.model.renderers
                .map(renderer => renderer.data_source.data).find(data => data.key))
                .map(([name, column]) => [name, [...column]]))""",
        )
        return {name: np.array(column) for name, column in columns.items()}

    def x_range(self, name):
        return self.plot(name, "[view.model.x_range.start, view.model.x_range.end]")

    def locate(self, name, x, y=None):
        """The pixel at a point of a plot; without `y`, halfway up."""
        height = "view.frame.bbox.vcenter" if y is None else f"view.frame.y_scale.compute({y})"
        return self.plot(
            name,
            f"""view.has_finished() && [
                view.canvas_view.el.getBoundingClientRect().x + view.frame.x_scale.compute({x}),
                view.canvas_view.el.getBoundingClientRect().y + {height}]""",
        )

    def drag(self, name, low, high, rise=0):
        """Drag from `low` to `high` on a plot's horizontal axis, and up by `rise` pixels."""
        (left, y), (right, _) = self.locate(name, low), self.locate(name, high)
        self.page.mouse.move(left, y + rise / 2)
        self.page.mouse.down()
        self.page.mouse.move(right, y - rise / 2, steps=4)
        self.page.mouse.up()
