"""The compiled loops against plain numpy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planted import planted
from ushapelet.dataset import Dataset
from ushapelet.kernels import loops, seeding
from ushapelet.kernels.encoding import encode, reconstruct
from ushapelet.kernels.pursuit import RULES, Rules, Tally, codebook, encode_tape, framed
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.tape import Reel, cut, resting_levels


def setting(seed, sizes, lengths, channels=1, gaps=False):
    rng = np.random.default_rng(seed)
    series = [rng.normal(size=(size, channels)) for size in sizes]
    if gaps:
        series[0][len(series[0]) // 2 :][:9] = np.nan
    data, frame = Dataset.from_series(series), max(lengths)
    reel = Reel(data, np.zeros((len(sizes), channels)), np.ones(channels), False, frame)
    atoms = framed([rng.normal(size=(channels, length)) for length in lengths], frame)
    return reel.tape(cut(data, 10**6)), atoms, np.array(lengths)


def correlations(signal, atoms, places):
    windows = np.lib.stride_tricks.sliding_window_view(signal, atoms.shape[2], axis=1)
    return np.einsum("cts,kcs->kt", windows[:, :places], atoms.astype(float))


def naive_pursuit(tape, atoms, lengths, threshold, rules):
    residual, free, events = tape.values.astype(float), tape.free.copy(), []
    while True:
        found = correlations(residual, atoms, len(free))
        strength = np.maximum(found, rules.flip * found) * free
        kernel, place = np.unravel_index(strength.argmax(), strength.shape)
        if strength[kernel, place] <= threshold:
            return events
        events.append((kernel, place, found[kernel, place]))
        residual[:, place : place + atoms.shape[2]] -= found[kernel, place] * atoms[kernel]
        free[np.abs(np.arange(len(free)) - place) < int(rules.spacing * lengths[kernel])] = 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    sizes=st.lists(st.integers(5, 250), min_size=1, max_size=3),
    lengths=st.lists(st.integers(3, 90), min_size=1, max_size=6),
    channels=st.integers(1, 3),
    gaps=st.booleans(),
    rules=st.sampled_from([Rules(-1.0, 0.0, 0), Rules(1.0, 0.0, 0), RULES["spherical"]]),
)
def test_pursuit_picks_the_events_of_the_naive_one(seed, sizes, lengths, channels, gaps, rules):
    tape, atoms, lengths = setting(seed, sizes, lengths, channels, gaps)
    expected = naive_pursuit(tape, atoms, lengths, 1.8, rules)
    _, events, _ = encode_tape((codebook(atoms, lengths, 1.8, rules), np.zeros(channels)), tape)
    assert list(zip(events.kernel, events.place, strict=True)) == [e[:2] for e in expected]
    np.testing.assert_allclose(events.amplitude, [e[2] for e in expected], atol=1e-4)


@pytest.mark.parametrize("method", RULES)
def test_events_and_residual_add_up_across_stretches(method):
    tape, atoms, lengths = setting(0, [15_000, 40], [50, 21, 50], channels=2, gaps=True)
    coded = encode_tape((codebook(atoms, lengths, 2.2, RULES[method]), np.zeros(2)), tape)
    rebuilt = np.zeros(tape.values.shape)
    for kernel, place, amplitude in zip(*coded.events, strict=True):
        rebuilt[:, place : place + 50] += amplitude * atoms[kernel]
    np.testing.assert_allclose(rebuilt * tape.present + coded.residual, tape.values, atol=1e-4)
    assert np.abs(coded.events.amplitude).min() > 2.2
    assert (coded.events.amplitude.min() < 0) == (method == "sparse")
    assert tape.free[coded.events.place].all()
    tally = Tally.of(coded, atoms)
    assert tally.credit.sum() == pytest.approx(np.sum(tape.values**2) - tally.residual, rel=1e-3)
    if method == "spherical":
        assert np.diff(np.sort(coded.events.place)).min() >= int(0.75 * 21)


def test_reviews_lower_the_cost():
    tape, atoms, lengths = setting(1, [9000], [24] * 6)

    def cost(reviews):
        book = codebook(atoms, lengths, 1.5, Rules(-1.0, 0.0, reviews))
        _, events, residual = encode_tape((book, np.zeros(1)), tape)
        return np.sum(residual**2) + 1.5**2 * len(events.place)

    assert cost(2) < cost(1) < cost(0)


def test_gather_is_the_transpose_of_scatter():
    tape, atoms, _ = setting(2, [300], [17, 17], channels=2)
    events = loops.Events(np.array([0, 1, 1]), np.array([5, 9, 200]), np.float32([2, -1, 3]))
    signal, sums = np.zeros_like(tape.values), np.zeros_like(atoms)
    loops.scatter(signal, atoms, events)
    loops.gather(tape.values, sums, events)
    assert np.sum(signal * tape.values) == pytest.approx(np.sum(sums * atoms), rel=1e-4)


def test_worth_is_the_energy_of_the_best_match_in_each_stretch():
    tape, atoms, lengths = setting(3, [5000], [80, 33, 80, 80, 10])
    found = correlations(tape.values, atoms, len(tape.free)) ** 2 * tape.free
    expected = np.maximum.reduceat(found, np.arange(0, len(tape.free), 128), axis=1)
    np.testing.assert_allclose(seeding.worth([tape], atoms, lengths, -1.0), expected, atol=1e-3)


def test_known_events_are_found_at_their_times_and_amplitudes_in_a_long_recording():
    _, kernels = planted(0, size=100)
    times = np.arange(50, 599_900, 97)
    which, amplitudes = np.arange(len(times)) % 4, 3.0 * (-1) ** (times // 1000)
    signal = np.zeros(600_000)
    for time, kernel, amplitude in zip(times, which, amplitudes, strict=True):
        signal[time : time + 64] += amplitude * kernels[kernel]
    model = Dictionary("sparse", tuple(kernels), np.array([0.5]), 1.0, np.zeros(1), False, None)
    events = encode(model, signal + 7)
    assert events["time"].tolist() == times.tolist()
    assert events["kernel"].tolist() == which.tolist()
    np.testing.assert_allclose(events["amplitude"], amplitudes, rtol=1e-4)
    np.testing.assert_allclose(reconstruct(model, signal + 7).series[0], signal + 7, atol=1e-4)


def test_resting_levels_are_each_series_own_median_or_floor():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(size, 2)) for size in (31, 5, 31, 0, 31, 5)]
    series[2][:4, 1] = np.nan
    for floor, parts in ((False, 2), (True, 10)):
        known = [np.sort(one[~np.isnan(one)]) for both in series for one in both.T]
        expected = [one[len(one) // parts] if len(one) else 0 for one in known]
        assert resting_levels(Dataset.from_series(series), floor).ravel().tolist() == expected
