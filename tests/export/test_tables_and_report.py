import base64
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd

import ushapelet
from hostile import NAMES
from rendering import svg_text
from ushapelet import Dataset, TimeBase
from ushapelet.clustering import edits
from ushapelet.workers import drain
from ushapelet_app.export import spreadsheets
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.export.files import Export
from ushapelet_app.export.methods import methods_of
from ushapelet_app.export.spreadsheets import Table, to_csv, to_workbook
from ushapelet_app.work.edits import changes_by_hand
from ushapelet_app.work.sources import Source


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.text, self.links = "", []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def sheets(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def test_a_shapelets_place_gives_its_values_and_its_matches_their_distances(export):
    data, tables = export.bundle.data, {name: one.rows for name, one in export.tables.items()}
    assert tables["shapelets"]["role"].iloc[0] == "Best"
    for row in tables["shapelets"].itertuples():
        series = data.series[data.ids.index(row.id)]
        own = tables["shapelet_values"].query("shapelet == @row.shapelet")
        np.testing.assert_array_equal(own["value"], series[row.start : row.start + row.length])
        assert row.seconds == row.start / 100
        start = tables["matches"][f"{row.shapelet}_start"][7]
        match = data.series[7][start : start + row.length]
        distance = np.sqrt(max(2 * (1 - np.corrcoef(match, own["value"])[0, 1]), 0))
        assert abs(tables["orderlines"][row.shapelet][7] - distance) < 1e-6
    assert tables["confusion"].iloc[:, 1:].sum().tolist() == tables["clusters"]["size"].tolist()
    assert tables["events"]["kernel"].value_counts().sort_index().tolist() == list(
        tables["kernels"]["uses"]
    )


def test_a_series_without_a_match_has_empty_cells_and_uneven_time_is_true():
    values = [np.sin(np.arange(12.0) * (1 + n % 2)) for n in range(6)] + [np.arange(3.0)]
    data = Dataset.from_series(values, time=TimeBase(1))
    data = replace(data, stamps=np.concatenate([np.arange(len(one)) ** 2.0 for one in values]))
    result = drain(ushapelet.search(data, 6))
    tables = Export(Bundle(Source("", data, ""), SearchRun({}, result))).tables
    matches = tables["matches"].rows
    assert matches["u1_seconds"][:6].tolist() == (result.best.positions[:6] ** 2).tolist()
    assert set(to_csv(matches).decode().splitlines()[-1].split(",")) == {"7", ""}


def test_events_in_uneven_time_have_their_true_seconds():
    values = [np.sin(np.arange(60.0) + n) for n in range(3)]
    data = Dataset.from_series(values, time=TimeBase(1))
    data = replace(data, stamps=np.tile(np.arange(60.0) ** 2, 3))
    run = KernelRun({}, drain(ushapelet.learn(data, n_kernels=1, length=8, max_rounds=2)))
    events = Export(Bundle(Source("", data, ""), kernels=run)).tables["events"].rows
    assert len(events) and events["seconds"].tolist() == (events["sample"].clip(0) ** 2).tolist()


def test_csv_runs_no_formula_and_is_marked_as_unicode_only_if_it_must_be(export):
    content = to_csv(export.tables["labels"].rows)
    assert content.startswith("\ufeffid,cluster,name,confidence,label,source\n".encode())
    assert pd.read_csv(io.BytesIO(content))["id"][:5].tolist() == ["'=1+2", *NAMES[1:]]
    assert to_csv(export.tables["confusion"].rows).decode("utf-8-sig").startswith("label,'=1+2,")
    plain = pd.DataFrame({"a": pd.Categorical(["@x", "-1"]), "b": [-1.5, np.nan]})
    assert to_csv(plain) == b"a,b\n'@x,-1.5\n-1,\n"


def test_the_workbook_has_every_table_with_text_as_text(export):
    book = sheets(export.workbook())
    assert book.sheetnames == ["contents", *export.tables]
    assert [row[0].value for row in book["labels"]["A2:A6"]] == NAMES
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    distances = pd.read_excel(io.BytesIO(export.workbook()), "orderlines", engine="calamine")["u1"]
    np.testing.assert_allclose(distances, export.bundle.search.result.best.orderline, atol=1e-14)


def test_awkward_cells_reach_the_workbook_and_a_large_table_is_left_to_its_csv(monkeypatch):
    texts = ["{=1+2}", "https://a.example", "<r>x</r>"]
    dates = pd.to_datetime(["2024-07-01 09:30", "1882-01-01 00:00", None]).tz_localize("UTC")
    monkeypatch.setattr(spreadsheets, "MOST_SHEET_CELLS", 10)
    odd = Table("", pd.DataFrame({"text": texts, "date": dates}))
    book = sheets(to_workbook({"odd": odd, "big": Table("", pd.DataFrame({"a": range(11)}))}))
    words, moments = zip(*list(book["odd"].values)[1:], strict=True)
    assert list(words) == texts
    assert [str(one)[:16] for one in moments] == ["2024-07-01 09:30", "1882-01-01 00:00", "None"]
    assert "big" not in book
    assert "see big.csv" in book["contents"]["C3"].value


def test_the_report_is_whole_and_self_contained(export):
    content = export.report()
    page, result = Page(content), export.bundle.clusters.result
    for expected in (
        *NAMES,
        "日本 & co.csv",
        "rate: 100",
        "seed: 0",
        f"numpy: {np.__version__}",
        result.explanations[0].sentence(export.bundle.data),
        "Renamed Cluster 1 to =1+2.",
        "The number of clusters was set to 3.",
        "by scoring every candidate",
        "Zakaria, J., Mueen, A.",
        "Heidari Kapourchali, M.",
    ):
        assert expected in page.text
    assert b"<b>x</b>" not in content
    assert b"<script" not in content
    assert str(export.bundle.source.request.paths[0].parent) not in page.text
    assert len(page.links) == len(export.plates)
    assert all(link.startswith("data:image/") for link in page.links)
    svgs = (link.split(",")[1] for link in page.links if link.startswith("data:image/svg"))
    drawn = " ".join(svg_text(base64.b64decode(svg)) for svg in svgs)
    assert all(name in drawn for name in NAMES)


def test_noise_gives_a_report_that_says_so():
    data = Dataset.from_series(np.random.default_rng(0).normal(size=(60, 60)))
    settings = {"n_clusters": None, "random_state": 0}
    run = ClusterRun(settings, drain(ushapelet.cluster(data, **settings)))
    export = Export(Bundle(Source("noise", data, ""), clusters=run))
    assert "found no structure" in Page(export.report()).text
    assert set(export.tables["labels"].rows["cluster"]) == {-1}
    assert sheets(export.workbook())["labels"].max_row == 61


def test_events_beyond_a_sheet_are_not_held_but_are_all_written(export, monkeypatch):
    whole = export.tables["events"]
    monkeypatch.setattr("ushapelet.kernels.tape._TAPE", 1)
    monkeypatch.setattr("ushapelet_app.export.tables.MOST_SHEET_CELLS", 10)
    large = Export(export.bundle).tables["events"]
    assert len(large.rows) < large.row_count == len(whole.rows)
    written = pd.read_csv(io.BytesIO(large.csv()))
    pd.testing.assert_frame_equal(written, whole.rows, check_dtype=False, rtol=1e-3)
    contents = sheets(to_workbook({"events": large}))
    assert contents.sheetnames == ["contents"]


def test_a_new_name_is_no_change_by_hand(export):
    bundle = export.bundle
    renamed = bundle.clusters.result
    merged = edits.merge(renamed, bundle.data, [0, 1])
    afresh = drain(edits.regroup(merged, bundle.data, 2))
    assert list(map(changes_by_hand, (renamed, merged, afresh))) == [0, 1, 0]
    paragraph, _ = methods_of(replace(bundle, clusters=replace(bundle.clusters, result=merged)))
    assert "by hand, in 1 step." in paragraph


def test_a_line_end_in_a_cell_starts_no_row():
    table = pd.DataFrame({"i\rd": ["a\r=1+1", 'b"\r\n=1', "c"], "n": [1, 2, 3]})
    assert to_csv(table) == b'"i\rd",n\n"a\r=1+1",1\n"b""\r\n=1",2\nc,3\n'
