from xml.etree import ElementTree

import numpy as np
import pytest

import ushapelet
from hostile import NAMES
from ushapelet.display import Displayed, html, kernels_explain, percent, sparkline
from ushapelet_app.commands import cluster


def cells(shown):
    page = ElementTree.fromstring(shown.replace("<br>", " "))
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def test_results_are_tables_of_their_own_numbers_with_names_as_text(export):
    bundle = export.bundle
    best, result = bundle.search.result.best, bundle.clusters.result
    assert [row[0] for row in cells(html(bundle.data))[1:6]] == NAMES
    assert "and 24 more" in html(bundle.data)
    assert cells(html(bundle.search.result))[1] == cells(html(best))[1]
    assert cells(html(best))[1][1:5] == [f"{best.gap:.3f}", *map(str, best.candidate[:3])]
    assert [row[1:3] for row in cells(html(result))[1:]] == [[name, "12"] for name in NAMES[::2]]
    assert f"{result.explanations[0].conditions[0].threshold:.3g}" in cells(html(result))[1][4]
    assert cells(html(result, bundle.data))[1][4] == result.explanations[0].sentence(bundle.data)
    uses = bundle.kernels.result.uses
    assert [row[5] for row in cells(html(bundle.kernels.result))[1:]] == list(map(str, uses))


def test_an_estimator_shows_its_result_once_it_is_fitted(export):
    model, shown = ushapelet.UShapeletClustering(3, "split", 20), Displayed._repr_mimebundle_
    assert list(shown(model)) == ["text/plain"]
    assert len(cells(shown(model.fit(export.bundle.data))["text/html"])) == 4
    assert len(cells(html(ushapelet.KernelLearner("sparse", 2, 16).fit(export.bundle.data)))) == 3


def test_a_sparkline_keeps_a_spike_and_bears_gaps():
    values = np.zeros(10_001)
    values[5000], values[7] = 9, np.nan
    assert "28.0,1.0" in sparkline(values)
    assert sparkline(np.full(5, np.nan)) == sparkline(np.empty(0)) == ""


@pytest.mark.parametrize(("share", "words"), [(0.999, "99%"), (0.29, "29%"), (1, "100%")])
def test_a_share_is_never_rounded_up(share, words):
    facts = {"name": "A", "size": 3, "explanation": "Flat.", "faithfulness": share}
    *_, line = cluster._lines({"note": "", "clusters": [facts]})
    assert (percent(share), line) == (words, f"A, 3 series: Flat. {words} faithful.")


def test_the_notebook_and_the_report_say_alike_what_kernels_explain(export):
    assert kernels_explain(1, 0.999) == "1 kernel explains 99% of the variance"
    result = export.bundle.kernels.result
    words = f"2 kernels explain {int(100 * result.explained)}% of the variance"
    assert words in html(result) and words in export.report().decode()
