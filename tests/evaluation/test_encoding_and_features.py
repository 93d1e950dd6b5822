import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from planted import planted
from ushapelet import Dataset, InputError, KernelLearner, TimeBase, samples
from ushapelet.evaluation import separate


@pytest.fixture(scope="module")
def coded():
    signal, _ = planted(0, size=6000, length=24)
    series = [signal[:1500], 1e3 * signal[1500:2000] + 7, signal[2000:].copy(), np.ones(40)]
    series[2][100:300] = np.nan
    return KernelLearner("sparse", 4, 24, max_rounds=3).fit(signal), series


def errors(learner, series, events):
    rebuilt = learner.reconstruct(series, events)
    pairs = zip(series[:3], rebuilt, strict=False)
    return np.array([np.sqrt(np.nanmean((a - b) ** 2)) / np.nanstd(a) for a, b in pairs])


def test_a_budget_is_spent_on_each_series_and_more_comes_closer(coded):
    learner, series = coded
    few, many = (learner.encode(series, budget=budget) for budget in (5, 15))
    assert few["series"].value_counts().to_dict() == {0: 5, 1: 5, 2: 5}
    assert len(few.merge(many)) == len(few)
    assert (errors(learner, series, many) < errors(learner, series, few)).all()


def test_a_tolerance_is_met_with_no_event_to_spare(coded):
    learner, series = coded
    events = learner.encode(series, tolerance=0.3)
    assert (errors(learner, series, events) <= 0.3).all()
    weakest = events["amplitude"].abs().groupby(events["series"]).idxmin()
    assert (errors(learner, series, events.drop(weakest)) > 0.3).all()
    assert len(learner.encode(series, budget=2, tolerance=0.3)) == 6


def test_a_budget_keeps_the_rules_of_the_method():
    signal, _ = planted(0, size=3000, length=24)
    events = KernelLearner("nmf", 2, 24, max_rounds=1).fit(signal).encode(signal, budget=50)
    assert len(events) == 50 and events["amplitude"].min() > 0 and set(events["sign"]) == {-1, 1}


@pytest.mark.parametrize("limit", [{"budget": 0}, {"budget": 1.5}, {"tolerance": 0}])
def test_a_bad_limit_is_refused(coded, limit):
    with pytest.raises(InputError, match="must be"):
        coded[0].encode(coded[1], **limit)


def test_the_default_features_tell_apart_what_raw_data_cannot():
    data = samples.hidden_patterns(90, 80, background=0)
    series, labels = np.array(data.series), data.labels
    model = clone(make_pipeline(KernelLearner(max_rounds=1), KNeighborsClassifier(1)))
    model = pickle.loads(pickle.dumps(model.fit(series[:30], labels[:30])))
    raw = KNeighborsClassifier(1).fit(series[:30], labels[:30])
    assert model.score(series[30:], labels[30:]) > 0.9 > 0.7 > raw.score(series[30:], labels[30:])

    learner = model[0]
    rows = learner.transform([*series[:3], series[3, :2], np.full(80, np.nan)])
    assert rows.shape[1] == len(set(learner.get_feature_names_out())) > 1000
    np.testing.assert_allclose(rows[:3], learner.transform(series)[:3], atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), [1, 1, 1, 0, 0], atol=1e-5)


def test_chosen_kernels_give_one_feature_each():
    series = np.array(samples.hidden_patterns(10, 40).series)
    assert KernelLearner(n_kernels=3, max_rounds=1).fit_transform(series).shape == (10, 3)
    learner = KernelLearner(features="matches", max_rounds=1).fit(series)
    assert learner.transform(series).shape == (10, len(learner.kernels_))


def test_a_frame_is_rebuilt_cell_for_cell(coded):
    learner, rows = coded[0], coded[1][0].reshape(5, 300).copy()
    rows[1, 250:] = np.nan
    expected = learner.reconstruct(rows)

    def described(values):
        frame = pd.DataFrame(values, list("vwxyz"))
        frame.insert(0, "label", list("ababa"))
        frame.insert(7, "ID", range(5))
        return frame

    def backwards_in_time(values):
        return pd.DataFrame(values.T, pd.date_range("2020", periods=300), list("abcde"))[::-1]

    for form in (pd.DataFrame, described, backwards_in_time):
        pd.testing.assert_frame_equal(learner.reconstruct(form(rows)), form(expected))


@pytest.mark.parametrize("features", ["matches", "bank"])
def test_data_of_another_rate_is_refused(coded, features):
    rows = coded[1][0].reshape(15, 100)
    own, near, other = (
        Dataset.from_series(rows, time=TimeBase(1 / rate)) for rate in (16_000, 16_010, 44_100)
    )
    learner = KernelLearner("sparse", 2, 24, features=features, max_rounds=1).fit(own)
    for use in (
        learner.transform,
        learner.encode,
        learner.reconstruct,
        lambda data: learner.encode(data, budget=3),
        lambda data: learner.as_shapelet(0, data).orderline,
        lambda data: separate(learner.dictionary_, data, own).values,
        lambda data: separate(learner.dictionary_, own, data).values,
    ):
        with pytest.raises(InputError, match=r"62\.5 µs apart, and these are 22\.7 µs"):
            use(other)
        use(near), use(rows)
