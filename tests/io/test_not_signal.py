"""Numbers that describe the samples, and must not be read as samples."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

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
