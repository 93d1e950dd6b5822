"""One HTML file that says what was done and found, and needs nothing else to be read."""

import base64
import platform
from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.colors import to_hex

from ushapelet import prepare
from ushapelet.display import kernels_explain, percent
from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.drawing import Plate
from ushapelet_app.export.figures import render
from ushapelet_app.export.inks import Inks
from ushapelet_app.export.methods import changes_of, methods_of
from ushapelet_app.export.spreadsheets import Table, cell_text
from ushapelet_app.export.style import Style
from ushapelet_app.work.study_files import readable

_LIBRARIES = ("ushapelet", "numpy", "numba", "scipy", "pandas", "scikit-learn", "matplotlib")
# About what a mark takes in SVG. A figure that would take too much goes in as pixels.
_BYTES = {"line": 25, "dots": 150, "boxes": 250, "words": 200, "image": 4}
_LARGEST_SVG = 500_000
_TEMPLATE = Path(__file__).parents[1] / "assets" / "report.html"


def report_of(
    bundle: Bundle, tables: Mapping[str, Table], plates: Mapping[str, list[Plate]], palette: str
) -> str:
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    pages.filters |= {"cell": cell_text, "percent": percent}
    pages.filters["picture"] = lambda plate: _picture(plate, palette)
    numbers = dict(zip((plate.name for plate in chain(*plates.values())), count(1)))
    paragraph, references = methods_of(bundle)
    request, reading = bundle.source.request, bundle.source.reading
    return pages.from_string(_TEMPLATE.read_text("utf-8")).render(
        **vars(bundle),
        data=bundle.data,
        today=date.today(),
        tables=tables,
        plates=plates,
        numbers=numbers,
        files=[path.absolute().name for path in request.paths] if request else [],
        read_with=_spelled(reading.options.to_dict() if reading else {}),
        steps=prepare.describe(bundle.steps),
        readable=readable,
        kernels_explain=kernels_explain,
        changes=changes_of(bundle),
        colours=_colours(bundle, palette),
        settings=_settings(bundle),
        methods=paragraph,
        references=references,
        versions={"Python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
    )


def _picture(plate: Plate, palette: str) -> str:
    layers = (layer for drawing in plate.drawings for layer in drawing.layers)
    size = sum(len(layer.columns) * _BYTES[layer.kind] for layer in layers)
    kind, medium = ("svg", "svg+xml") if size <= _LARGEST_SVG else ("png", "png")
    content = render(plate, Style("two-columns", palette, 200), [kind])[kind]
    return f"data:image/{medium};base64,{base64.b64encode(content).decode()}"


def _colours(bundle: Bundle, palette: str) -> list[str]:
    if bundle.clusters is None:
        return []
    from ushapelet_app.plots.clusters.marks import colour_of

    result = bundle.clusters.result
    return [to_hex(Inks(palette)(colour_of(result, c))) for c in range(result.n_clusters)]


def _settings(bundle: Bundle) -> dict[str, dict[str, str]]:
    runs = {"Clusters": bundle.clusters, "Search": bundle.search, "Kernels": bundle.kernels}
    given = {name: run.settings for name, run in runs.items() if run}
    given |= {study.question: study.settings for study in bundle.studies}
    return {name: _spelled(settings) for name, settings in given.items()}


def _spelled(settings: Mapping[str, Any]) -> dict[str, str]:
    def spell(name: str, value: Any) -> str:
        if name == "init":
            return f"{len(value)} u-shapelets"
        if name == "labels":
            return Path(value).name
        if isinstance(value, list | tuple):
            return ", ".join(map(str, value))
        return "automatic" if value is None else str(value)

    names = {"random_state": "seed", "n_clusters": "clusters", "n_kernels": "kernels"}
    return {names.get(k, k).replace("_", " "): spell(k, v) for k, v in settings.items()}
