import json
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import ushapelet
from planted import planted
from ushapelet import Dataset, InputError, TimeBase, samples
from ushapelet.dataset import as_dataset
from ushapelet.evaluation import (
    advising,
    classifying,
    evaluate,
    predicting,
    rebuilding,
    separate,
    separation,
)
from ushapelet.evaluation.runner import Run
from ushapelet.workers import Workers, drain

SIGNAL, KERNELS = planted(0, size=8000, count=3, length=24, kind="damped", cover=0.5, noise=0.01)
SIZE = {"n_kernels": 3, "length": 24}
LOAD = samples.power_demand(6).series[0]
FORECAST = {"n_kernels": 4, "horizon": 3}


def run(study, data, **settings):
    return drain(evaluate(study, data, **settings))


def summary(result):
    return result.tables["summary"].set_index("Method")


def test_snapshots_are_plain_and_advance_and_any_thread_count_gives_one_result():
    *earlier, last = evaluate("reconstruction", SIGNAL, **SIZE, n_jobs=1)
    shares = [snapshot.progress for snapshot in earlier]
    assert shares == sorted(shares) and shares[-1] < 1 and last.done
    assert not any(one.done or one.finding for one in earlier) and not earlier[0].tables
    assert json.loads(json.dumps(last.settings))["length"] == 24
    other = run("reconstruction", 1e6 * SIGNAL, **SIZE, n_jobs=2)
    pd.testing.assert_frame_equal(other.tables["curves"], last.tables["curves"], atol=0.05)

    snr = last.tables["curves"].pivot(index="events_per_1000", columns="method", values="snr_db")
    assert (snr["Sparse coding"] > snr["Random kernels"]).all()
    assert (snr.diff().dropna() >= 0).all(axis=None)
    best = snr.loc[50].drop("Random kernels").max()
    assert best == pytest.approx(10 * np.log10(SIGNAL.var() / 0.01**2), abs=3)
    assert f"at {best:.1f} dB against {snr['Random kernels'][50]:.1f} dB" in last.finding


def test_methods_side_by_side_give_the_same_tables_and_leave_no_thread():
    alone, together = (run("advice", SIGNAL, lengths=[24], numbers=[2], n_jobs=n) for n in (1, 3))
    for name, table in alone.tables.items():
        pd.testing.assert_frame_equal(together.tables[name], table, check_exact=True)
    before = set(threading.enumerate())
    snapshots = evaluate("reconstruction", SIGNAL, **SIZE, n_jobs=3)
    next(snapshots)
    snapshots.close()
    assert all(one.name.startswith("ushapelet") for one in set(threading.enumerate()) - before)


def test_reconstruction_is_scored_on_what_was_not_learned():
    noise = np.random.default_rng(0).normal(0, SIGNAL.std(), 2400)
    swapped = run("reconstruction", np.r_[SIGNAL[:5600], noise], **SIZE)
    assert summary(swapped)["SNR at 50 per 1,000 (dB)"].max() < 3
    given = run("reconstruction", SIGNAL[:5600], test=noise, **SIZE)
    pd.testing.assert_frame_equal(summary(given), summary(swapped))


@pytest.mark.parametrize("study", ["reconstruction", "noise"])
def test_empty_series_change_nothing(study):
    series = np.split(SIGNAL[:1800], 6)
    whole, gappy = (run(study, data, **SIZE) for data in (series, [[], [], *series, [], []]))
    pd.testing.assert_frame_equal(summary(whole), summary(gappy))


def test_noise_is_told_from_the_signal_and_taken_out():
    result = run("noise", SIGNAL, snr=0, **SIZE)
    table, signal = summary(result), result.arrays["signal"]
    assert table["NSS, white noise"]["Sparse coding"] > table["NSS, white noise"]["Random kernels"]
    np.testing.assert_allclose(signal, SIGNAL[5600:] - SIGNAL[5600:].mean())
    before, after = (
        10 * np.log10(signal.var() / np.mean((result.arrays[name] - signal) ** 2))
        for name in ("noisy", "separated")
    )
    assert before == pytest.approx(0, abs=1e-6)
    assert after > table["SNR after cleaning (dB)"]["Wiener filter"] + 3 > 3
    assert f"from 0.0 dB to {after:.1f} dB" in result.finding


def test_sparseness_counts_the_events_that_reach_a_tolerance():
    learned = drain(ushapelet.learn(SIGNAL, max_rounds=1, **SIZE)).dictionary
    dictionary = replace(learned, kernels=tuple(KERNELS), background=np.zeros(1))
    # Events of energy 16, 4 and 1 leave errors of 49%, 22% and 0 in turn.
    series = np.concatenate([np.pad(a * k, 38) for a, k in zip((4, 2, 1), KERNELS, strict=True)])
    found = separation.sparseness(dictionary, Dataset.from_series([series]), Workers.create())
    np.testing.assert_allclose(300 * found, [3, 3, 2, 2, 1, 1, 1])


def test_ones_own_noise_is_resampled_and_a_recording_is_cleaned():
    def hum(rate):
        return np.sin(2 * np.pi * 50 * np.arange(4 * rate) / rate)

    data, own = (
        Dataset.from_series([values], time=TimeBase(1 / rate))
        for values, rate in ((SIGNAL[:4000], 1000), (hum(3000), 3000))
    )
    arrays = run("noise", data, noise=own, **SIZE).arrays
    added = arrays["noisy"] - arrays["signal"]
    assert np.abs(np.fft.rfft(added)).argmax() * 1000 / len(added) == pytest.approx(50)

    dictionary = drain(ushapelet.learn(SIGNAL, max_rounds=3, **SIZE)).dictionary
    hiss = np.random.default_rng(0).normal(0, SIGNAL.std() / 2, (2, len(SIGNAL)))
    cleaned = separate(dictionary, SIGNAL + hiss[0], hiss[1]).series[0]
    assert np.std(cleaned - SIGNAL) < hiss[0].std() / 2


def test_completion_beats_persistence_which_equation_3_7_does_not():
    result = run("prediction", LOAD, **FORECAST)
    table, edge = summary(result), round(0.7 * len(LOAD))
    steps = np.diff(LOAD[edge - 1 : -2])
    assert table["RMSE, 1 step"]["Persistence"] == pytest.approx(np.sqrt(np.mean(steps**2)))
    mape = 100 * np.mean(np.abs(steps) / LOAD[edge:-2])
    assert table["MAPE, 1 step (%)"]["Persistence"] == pytest.approx(mape)
    for column in ("RMSE, 1 step", "RMSE, 3 steps"):
        assert table[column]["Sparse coding"] < 0.7 * table[column]["Persistence"]
        assert table[column]["Autoregression"] < 0.7 * table[column]["Persistence"]
    assert result.settings["length"] == 48 and " beats repeating" in result.finding
    thesis = summary(run("prediction", LOAD, predictor="window", **FORECAST))["RMSE, 1 step"]
    assert 0.9 < thesis["Sparse coding"] / thesis["Persistence"] < 1.5


@pytest.mark.parametrize("predictor", predicting.PREDICTORS)
def test_no_forecast_changes_with_the_future(predictor):
    known, changed = round(0.7 * len(LOAD)) + 20, LOAD.copy()
    changed[known:] = np.random.default_rng(0).normal(500, 100, len(LOAD) - known)
    first, second = (run("prediction", x, predictor=predictor, **FORECAST) for x in (LOAD, changed))
    assert first.settings == second.settings
    ours, theirs = (one.tables["forecasts"].drop(columns="actual") for one in (first, second))
    # Row 20 is the forecast of the first value that was changed.
    pd.testing.assert_frame_equal(ours[:21], theirs[:21], rtol=1e-6)
    assert (ours.iloc[21] != theirs.iloc[21]).all()


@pytest.mark.parametrize(
    ("values", "cause"), [(np.where(LOAD < 41, 0, LOAD), "has zeros"), (LOAD - 60, "crosses zero")]
)
def test_mape_is_left_out_where_it_means_nothing(values, cause):
    result = run("prediction", values, **FORECAST)
    assert result.tables["errors"]["mape"].isna().all() and "MAPE" not in str(summary(result))
    assert cause in result.notes[-1]


def test_a_preparation_that_looks_ahead_is_pointed_out():
    data = ushapelet.prepare.Detrend(24).apply(Dataset.from_series([LOAD]))
    assert "mixed later samples into earlier ones" in run("prediction", data, **FORECAST).notes[1]


def test_a_random_walk_is_not_said_to_be_predicted():
    walk = np.random.default_rng(0).standard_normal(1500).cumsum()
    assert "does not" in run("prediction", walk, **FORECAST).finding


def test_classification_sets_features_beside_raw_data():
    data = samples.hidden_patterns(70, 48, 2, background=0, pattern_length=12)
    train, test = data.take(np.arange(20)), data.take(np.arange(20, 70))
    *earlier, result = evaluate("classification", train, test=test, n_kernels=3)
    shares = [snapshot.progress for snapshot in earlier]
    assert shares == sorted(shares)
    errors = result.tables["errors"].set_index(["method", "encoding"])["error"]
    raw = KNeighborsClassifier(1).fit(train.series, train.labels)
    assert errors["Raw data", "Raw data"] == pytest.approx(1 - raw.score(test.series, test.labels))
    learner = ushapelet.KernelLearner(max_rounds=1).fit(train)
    ours = KNeighborsClassifier(1).fit(learner.transform(train), train.labels)
    wrong = np.sum(ours.predict(learner.transform(test)) != test.labels)
    assert errors["Sparse coding", "Default features"] == wrong / 50 < 0.1
    assert len(errors) == 10 and f"mislabel {wrong} of 50" in result.finding


def test_the_peak_of_a_cross_correlation_and_its_lag():
    kernel, series = np.zeros((1, 16, 1)), np.zeros((2, 16, 1))
    kernel[0, 5], series[0, 9], series[1, 2] = 1, 3, 2
    np.testing.assert_allclose(classifying._peaks(series, kernel), [[3, 4], [2, -3]], atol=1e-5)


def test_the_advice_finds_the_length_and_number_that_were_planted():
    result = run("advice", SIGNAL, lengths=[6, 24, 48], numbers=[1, 3, 6])
    assert (result.settings["length"], result.settings["n_kernels"]) == (24, 3)
    assert "3 kernels of 24 samples" in result.finding
    assert result.finding.endswith("% for random kernels.")
    assert result.tables["recommendation"]["Recommended"].tolist()[1:] == ["24 samples", "3"]
    table = summary(result)
    assert table["Explained (%)"]["Sparse coding"] > 2 * table["Explained (%)"]["Random kernels"]
    assert table["Coefficient of variation"].between(0, 2).all()


def test_the_advice_gives_the_size_of_random_kernels_that_are_unlike_its_own():
    baseline = pd.Series({"n_kernels": 8, "length": 24})
    assert advising._rival(baseline, 8, 24) == "random kernels"
    for own in ((4, 24), (8, 48)):
        assert advising._rival(baseline, *own) == "8 random kernels of 24 samples"


def test_a_finding_says_so_when_the_baseline_wins():
    snr = pd.DataFrame(1.0, ["NMF", "Random kernels"], rebuilding.BUDGETS).mul([2, 3], axis=0)
    assert "learning gains nothing: random kernels rebuild unseen data at 3.0" in (
        rebuilding._finding(snr)
    )
    after = pd.Series({"NMF": 7.0, "Wiener filter": 9.0})
    assert "but a plain Wiener filter reaches 9.0" in separation._finding("pink", 5, after, "NMF")
    assert "cannot take pink noise out" in separation._finding("pink", 8, after, "NMF")
    many, few = np.arange(100) < 30, np.arange(100) < 10
    assert "the raw data does clearly better" in classifying._finding(many, few)
    assert "may be chance" in classifying._finding(few, np.arange(100) < 12)
    changes = {"NMF": np.full((9, 1), 0.5), "Persistence": np.zeros((9, 1))}
    changes["Autoregression"] = np.full((9, 1), 0.75)
    assert "ahead of the kernels (0.25)" in predicting._finding(np.ones((9, 1)), changes, "NMF")


@pytest.mark.parametrize(
    ("study", "data", "settings", "message"),
    [
        ("classification", np.ones((9, 20)), {}, "needs a label"),
        ("classification", Dataset.from_series(np.eye(3), labels=[1, 2, 3]), {}, "two labels"),
        ("auditory", SIGNAL, {}, "no sampling rate"),
        ("hearing", samples.power_demand(1), {}, "4,000 Hz or more"),
        ("subjects", samples.pure_tones(0.01), {}, "needs a table of subjects"),
        ("prediction", LOAD[:20], {}, "too short"),
        ("prediction", np.arange(500.0), {}, "straight line"),
        ("prediction", LOAD, {"forgetting": 2}, "up to 1"),
        ("reconstruction", SIGNAL, {"held_out": 1}, "below 1"),
        ("reconstruction", SIGNAL, {"test": np.ones((1, 50, 2))}, "same channels"),
        ("reconstruction", np.r_[np.zeros(800), LOAD[:99]], {}, "In the part to learn from"),
        ("noise", SIGNAL, {"noise": "brown"}, "no known noise"),
        ("noise", SIGNAL, {"noise": np.zeros(999)}, "must vary"),
        ("advice", SIGNAL, {"horizon": 2}, 'no setting "horizon"'),
        ("magic", SIGNAL, {}, "no known study"),
    ],
)
def test_what_is_missing_is_named(study, data, settings, message):
    with pytest.raises(InputError, match=message):
        run(study, data, **settings)


def test_a_study_learns_for_all_its_rounds_however_many_snapshots_they_give():
    def dictionary():
        run = Run("reconstruction", 1, 0, 1)
        found.append((yield from run.learn(as_dataset(SIGNAL), "sparse", 3, 24, max_rounds=6)))

    found = []
    drain(dictionary())
    snapshots = list(ushapelet.learn(SIGNAL, "sparse", 3, 24, max_rounds=6))
    after_six = next(one for one in snapshots if len(one.objective) == 7)
    assert snapshots.index(after_six) > 6
    np.testing.assert_array_equal(found[0].kernels, after_six.kernels)
