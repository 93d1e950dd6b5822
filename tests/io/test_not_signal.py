"""Signal, told apart from the headers, times, brackets and words around it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ushapelet import InputError
from ushapelet.io import ChoiceNeeded

MATRIX = np.random.default_rng(0).normal(size=(20, 100)).round(3)
A, B = MATRIX[:2, :30]
STEPS = np.arange(30)
DAYS = pd.date_range("2023-12-20", periods=30)


def csv(header, *columns):
    return pd.DataFrame(dict(enumerate(map(pd.Series, columns)))).to_csv(
        index=False, header=header.split(",")
    )


def assert_series(data, *expected):
    assert len(data) == len(expected)
    for start, length, series in zip(data.starts, data.lengths, expected, strict=True):
        assert_allclose(data.values[start : start + length, 0], series)


@pytest.mark.parametrize(
    "axis",
    [
        (np.arange(100) * 0.01).round(2),
        np.arange(400, 600, 2),
        np.arange(4000, 3600, -4),
        np.linspace(-0.2, 1, 100).round(3),
        [f"{x:.6e}" for x in np.arange(100) * 0.02],
        [400, 450, 500, 550, 600],
    ],
)
def test_an_evenly_stepped_first_row_is_a_header(read_text, axis):
    matrix = MATRIX[:, : len(axis)]
    assert_series(read_text(pd.DataFrame(matrix, columns=axis).to_csv(index=False)).data, *matrix)


def test_an_even_row_among_rising_rows_needs_a_choice(read_text):
    matrix = np.vstack([STEPS * 0.5, abs(MATRIX[:5, :30]).cumsum(axis=1) + STEPS / 100])
    text = pd.DataFrame(matrix).to_csv(index=False, header=False)
    with pytest.raises(ChoiceNeeded) as caught:
        read_text(text)
    assert caught.value.option == "header"
    assert_series(read_text(text, header=False).data, *matrix)


@pytest.mark.parametrize(
    ("header", "columns", "step"),
    [
        ("timestamp,seconds_elapsed,a", [1704067200000 + 10 * STEPS, STEPS / 100], 0.01),
        ("date,epoch,a", [DAYS, 1703030400 + 86_400 * STEPS], 86_400),
        ("date,year,month,weekday,a", [DAYS, DAYS.year, DAYS.month, DAYS.day_of_week], 86_400),
        ("year,doy,a", [DAYS.year, DAYS.day_of_year], 86_400),
        ("Year,Day,a", [DAYS.year, DAYS.day_of_year], 86_400),
    ],
)
def test_further_time_columns_are_not_signal(read_text, header, columns, step):
    data = read_text(csv(header, *columns, A)).data
    assert_series(data, A)
    assert data.time.step == pytest.approx(step)
    if step > 1:
        assert data.table["start"][0] == DAYS[0]


@pytest.mark.parametrize("name", ["time", "reaction time", "T", "t1"])
def test_a_measurement_named_like_time_stays(read_text, name):
    assert_series(read_text(csv(f"date,{name},b", DAYS, A, B)).data, A, B)


@pytest.mark.parametrize("header", ["time,a,time,b", "time,a,time.1,b", "time_a,a,time_b,b"])
def test_columns_with_times_of_their_own(read_text, header):
    assert_series(read_text(csv(header, STEPS / 10, A, STEPS / 10, B)).data, A, B)
    text = csv(header, STEPS / 10, A, STEPS[:20] / 5, B[:20])
    with pytest.raises(ChoiceNeeded) as caught:
        read_text(text)
    first, second = (
        read_text(text, time_column=name, time_unit="s") for name in caught.value.values
    )
    assert_series(first.data, A)
    assert_series(second.data, B[:20])
    assert_array_equal([first.data.time.step, second.data.time.step], [0.1, 0.2])
    assert '"a"' in second.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{row}\n" for row in MATRIX.tolist()),
        "".join(f"{tuple(row)},\n" for row in MATRIX.tolist()),
        str(MATRIX.tolist()),
        "\n".join(map(str, MATRIX)),
        "\n".join(map(repr, MATRIX)),
    ],
    ids=["lists", "tuples", "nested", "printed", "arrays"],
)
def test_lists_keep_their_first_and_last_sample(read_text, text):
    data = read_text(text, "lists.txt").data
    assert_series(data, *MATRIX)
    assert "label" not in data.table


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1.5, 2, 3]\n[4, 5", "not closed"),
        ("".join(f"{row},up\n" for row in MATRIX[:, :20].tolist()), "not a plain number"),
        ("".join(f"s{i},{row}\n" for i, row in enumerate(MATRIX.tolist())), "not a"),
        (csv("time,a,b", STEPS, ["<0.1"] * 20 + list(A[20:]), B), 'line 2, "a" holds "<0.1"'),
        (csv("time,a,b", STEPS, ["<0.1"] * 30, B), '"<0.1"'),
        (csv("a,b", ["<0.1"] * 20 + list(A[20:]), B), '"<0.1"'),
        (csv("time,a,b", STEPS, ["ND"] * 20 + list(A[20:]), B), '"ND"'),
        (csv("time,a,b", STEPS, ["1 kg", "300 g"] * 15, B), "one unit"),
    ],
    ids=[
        "cut off",
        "labelled lists",
        "named lists",
        "limit",
        "all limit",
        "no time",
        "words",
        "two units",
    ],
)
def test_text_among_numbers_is_refused(read_text, text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        ([f"{a} °C" for a in A], A, "°C"),
        (A > 0, A > 0, ""),
        (np.where(A > 0, "ON", "off"), A > 0, ""),
    ],
)
def test_states_and_amounts_are_values(read_text, cells, numbers, unit):
    assert_series(read_text(csv("time,a,b", STEPS, cells, B)).data, numbers, B)
    assert_series(read_text(csv("a,b", cells, B)).data, numbers, B)
    assert_series(read_text(csv("a", cells)).data, numbers)
    assert read_text(csv("time,a", STEPS, cells)).data.units == (unit,)


def test_rows_of_states_are_series(read_text):
    states = MATRIX[:8, :12] > 0
    assert_series(read_text(csv(",".join(f"t{i}" for i in range(12)), *states.T)).data, *states)


def test_a_state_that_describes_a_series_is_no_channel(read_text):
    ids, smokes = np.repeat(["p", "q"], 15), np.repeat(["yes", "no"], 15)
    data = read_text(csv("id,time,smokes,a", ids, STEPS % 15, smokes, A)).data
    assert_series(data, A[:15], A[15:])
    assert data.channels == ("a",)


@pytest.mark.parametrize("name", [None, "time"])
@pytest.mark.parametrize(("first", "step"), [(0, 10), (-7200, 7200), (0, 86_400), (0, 0.25)])
def test_elapsed_times_as_pandas_writes_them(read_text, name, first, step):
    index = pd.to_timedelta(first + STEPS * step, unit="s").rename(name)
    data = read_text(pd.DataFrame(MATRIX[:8, :30].T, index=index).to_csv()).data
    assert_series(data, *MATRIX[:8, :30])
    assert (data.time.step, data.table["start"][0]) == (step, first)


@pytest.mark.parametrize("name", ["month", "YYYYMM", "period"])
def test_months_written_as_digits_are_dates(read_text, name):
    months = pd.date_range("2020-01", periods=30, freq="MS")
    data = read_text(csv(f"{name},a", months.strftime("%Y%m"), A)).data
    assert_series(data, A)
    assert (data.time.step, data.table["start"][0]) == (365.25 * 86_400 / 12, months[0])


@pytest.mark.parametrize(
    ("name", "step"), [("millis", 0.02), ("timeMillis", 0.02), ("micros", 2e-5)]
)
def test_a_microcontroller_clock_gives_the_rate(read_text, name, step):
    data = read_text(csv(f"{name},a", 1000 + 20 * STEPS, A)).data
    assert_series(data, A)
    assert data.time.step == pytest.approx(step)
