"""One table, saved in the ways that people save it."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ushapelet import InputError
from ushapelet.io import ChoiceNeeded, read
from ushapelet.io.tables import source

FRAME = pd.DataFrame(
    {"Débit": np.arange(20) ** 2 * 13.5, "Temp": np.arange(20) % 7 - 3.25},
    pd.date_range("2024-01-05 10:30", periods=20, name="Date"),
)
CLEAN = FRAME.to_csv()
HEADER, BODY = CLEAN.split("\n", 1)


def spelled(spell, separator=";"):
    return FRAME.map(spell).to_csv(sep=separator)


SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-8 with mark": CLEAN.encode("utf-8-sig"),
    "utf-16": FRAME.to_csv(sep="\t").encode("utf-16"),
    "no last line end": CLEAN.rstrip(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "thousands commas": spelled("{:,.2f}".format, ","),
    "thousands points": spelled(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,"))),
    "thousands spaces": spelled(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", "\xa0,"))),
    "typographic minus": spelled(lambda x: str(x).replace("-", "−")),
    "bracketed negatives": spelled(lambda x: f"({-x})" if x < 0 else f"+{x}"),
    "all quoted": FRAME.to_csv(quoting=1),
    "padded": CLEAN.replace(",", " , "),
    "title": "Pump 4, January\n\n" + CLEAN,
    "padded title": "Pump 4,,\n,,\n" + CLEAN,
    "details": "Exported,2024-02-01\nRate,100\n2024\n" + CLEAN,
    "comments": "# Pump 4\n# by night\n" + CLEAN,
    "declared separator": "sep=;\n" + FRAME.to_csv(sep=";"),
    "units": f"{HEADER}\n,l/s,°C\n{BODY}",
    "groups": f"When,Pump,Pump\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n", 4) + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "Total,33345,-8\n",
    "footnote": CLEAN + "\nSource: the plant\n",
    "index": FRAME.reset_index().to_csv(),
    "newest first": FRAME[::-1].to_csv(),
    "time last": FRAME.reset_index()[["Débit", "Temp", "Date"]].to_csv(index=False),
    "remarks": FRAME.assign(Remark=["", "checked\nby hand"] * 10).to_csv(),
    **{
        form: FRAME.to_csv(date_format=form)
        for form in (
            *("%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M"),
            *("%B %d, %Y %H:%M", "%Y/%m/%d %H:%M", "%Y%m%d%H%M", "%Y%m%dT%H%M%S"),
        )
    },
    "date and time": CLEAN.replace("Date", "Date,Time").replace(" ", ","),
    "day numbers": FRAME.set_axis(pd.Index(45296.4375 + np.arange(20), name="Date")).to_csv(),
}


def assert_is_the_table(data):
    assert data.ids == ["Débit", "Temp"]
    assert_array_equal(data.series, FRAME.to_numpy().T)
    assert (data.time.step, data.stamps) == (86_400, None)
    assert data.table["start"].tolist() == [FRAME.index[0]] * 2


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_series(read_text, way):
    assert_is_the_table(read_text(SAVED[way]).data)


@pytest.mark.parametrize("way", SAVED)
def test_blocks_join_to_the_same_series(read_text, way, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK_BYTES", 64)
    assert_is_the_table(read_text(SAVED[way]).data)


def test_gzip_parquet_and_workbooks(write, tmp_path):
    assert_is_the_table(read(write(gzip.compress(CLEAN.encode()), "data.CSV.gz")).data)
    FRAME.to_parquet(tmp_path / "data.parquet")
    assert_is_the_table(read(tmp_path / "data.parquet").data)
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"About": ["Pump 4"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Flow", startrow=2, startcol=1)
    reading = read(tmp_path / "data.xlsx")
    assert_is_the_table(reading.data)
    assert reading.choices["sheet"] == ["Notes", "Flow"]


def test_two_sheets_of_data_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        (FRAME * 2).to_excel(book, sheet_name="North")
        FRAME.to_excel(book, sheet_name="South")
    with pytest.raises(ChoiceNeeded) as caught:
        read(tmp_path / "data.xlsx")
    assert (caught.value.option, caught.value.values) == ("sheet", ["North", "South"])
    assert_is_the_table(read(tmp_path / "data.xlsx", sheet="south").data)


def test_a_row_of_units_travels_with_the_data(read_text):
    assert read_text(SAVED["units"], as_channels=True).data.units == ("l/s", "°C")


@pytest.mark.parametrize("word", ["", "NA", "n/a", "NaN", "null", "?", "-", "#N/A"])
@pytest.mark.parametrize("row", [0, 2])
def test_missing_values_keep_their_place(read_text, word, row):
    cells = ["1.5", "2.5", "3.5", "4.5"]
    cells[row] = word
    data = read_text("time,x\n" + "".join(f"{t},{x}\n" for t, x in enumerate(cells))).data
    assert_array_equal(data.series[0], np.where(np.arange(4) == row, np.nan, [1.5, 2.5, 3.5, 4.5]))


def test_a_code_for_missing_values_is_pointed_out(read_text):
    assert "-9999" in read_text("1.5\n-9999\n2.5\n").notes[0]
    assert_array_equal(
        read_text("1.5\n-9999\n2.5\n", missing=-9999).data.series, [[1.5, np.nan, 2.5]]
    )


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("6,4\n7,3\n6,5\n", {",": [[6.4, 7.3, 6.5]], ".": [[6, 4], [7, 3], [6, 5]]}),
        ("t\tx\n0\t1,234\n1\t987\n", {",": [[1.234, 987]], ".": [[1234, 987]]}),
        ("t;x\n0;1.234\n1;987\n", {".": [[1.234, 987]], ",": [[1234, 987]]}),
    ],
)
def test_an_unclear_decimal_mark_is_asked_for(read_text, text, answers):
    with pytest.raises(ChoiceNeeded) as caught:
        read_text(text)
    assert caught.value.option == "decimal"
    for decimal, expected in answers.items():
        assert_array_equal(read_text(text, decimal=decimal).data.series, expected)


def test_what_only_a_late_line_shows_is_still_read(read_text):
    early = "".join(f"{t};{t % 7};\n" for t in range(500))
    reading = read_text(f"time;x;remark\n{early}500;2,5;Störung\n".encode("cp1252"))
    assert reading.data.ids == ["x"]
    assert reading.data.series[0][-3:].tolist() == [1, 2, 2.5]


def test_a_late_row_may_be_the_longest(read_text):
    data = read_text("0.5,1.5,2.5,3.5,4.5\n" * 300 + "0.5,1.5,2.5,3.5,4.5,5.5,6.5\n").data
    assert data.lengths[-2:].tolist() == [5, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x\n0,1.5\n\n1,about 2\n2,3\n", r'line 4, column "x" holds "about 2"'),
        ("t,x\n0,oops\n1,2\n2,3\n3,1\n", r'line 2, column "x" holds "oops"'),
        ("t;x\n0;1,5\n1;2,5\n2;3.5\n", r'line 4, column "x" holds "3.5"'),
        ("t,x\n0,1.5\n1,2,5\n2,3\n3,1\n", r'line 3, "5" stands beyond'),
        ("t,x\n0,1\n1,inf\n2,3\n", "infinite value at sample 2"),
        ("time,x\n0,1\n,2\n2,3\n", 'line 3, "time" gives no time'),
        ("date,x\n2024-02-28,1\n2024-02-29,2\n2024-02-30,3\n", r'line 4, "2024-02-30" is not a'),
        ("1.5,2.5,3.5\n" * 5 + "1.5,2", "middle of line 6"),
        ("time,x\n", "no rows of data"),
        ("\n\n", "no data"),
        ("Dear all,\nplease find the data attached.\n", "no column of values"),
    ],
)
def test_a_flaw_is_named_with_its_file_and_place(read_text, text, message):
    with pytest.raises(InputError, match=rf"^data\.csv: .*{message}"):
        read_text(text)


def test_a_late_point_among_semicolons_and_whole_numbers_is_asked_about(read_text):
    text = "time;x\n" + "".join(f"{t};{t % 7}\n" for t in range(500)) + "500;1.235\n"
    with pytest.raises(ChoiceNeeded, match=r"1\.235"):
        read_text(text)
    assert read_text(text.replace("1.235", "1.25")).data.series[0][-1] == 1.25


@pytest.mark.parametrize("first", ["about 6.4", "6.4*", "\uff16\uff0e\uff14"])
def test_a_flawed_first_sample_is_not_taken_for_a_name(read_text, first):
    with pytest.raises(InputError, match="line 1"):
        read_text(f"{first}\n6.3\n7.5\n8.5\n")


def test_a_single_column_with_a_separator_at_each_end_of_line(read_text):
    assert_array_equal(read_text("6.4,\n6.3,\n7.5,\n").data.series, [[6.4, 6.3, 7.5]])


def test_a_line_break_in_the_first_id(read_text):
    data = read_text('id,t1,t2,t3\n"pump\none",1.5,2,3\ntwo,4.5,5,6\nthree,7.5,8,9\n').data
    assert (data.ids[0], data.series[0].tolist()) == ("pump\none", [1.5, 2, 3])


def test_numbered_samples_are_put_in_order(read_text):
    data = read_text("id,t10,t11,t8,t9\na,3,4,1,2\nb,7,9,5,6\n").data
    assert_array_equal(data.series, [[1, 2, 3, 4], [5, 6, 7, 9]])


def test_a_slip_in_a_label_makes_no_new_class(read_text):
    labels = ["normal", "NORMAL", "normal", "normal.", "A", "A", "a"]
    reading = read_text("label,t1,t2,t3\n" + "".join(f"{one},1.5,2,3\n" for one in labels))
    assert reading.data.labels.tolist() == ["normal"] * 4 + ["A", "A", "a"]
    assert '"NORMAL" as "normal"' in reading.notes[0]


def test_a_file_that_stops_inside_a_number_is_pointed_out(read_text):
    text = "time,x\n" + "".join(f"{t},{100 + t * t % 17}\n" for t in range(20))
    assert not read_text(text[:-1]).notes
    assert "cut off" in read_text(text[:-2]).notes[0]
