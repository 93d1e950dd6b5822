import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import awkward
import naive
import ushapelet
from ushapelet.dataset import as_dataset
from ushapelet.discovery.collisions import count_collisions, draw_masks, rank_candidates
from ushapelet.discovery.sax import sax_words, spell
from ushapelet.distance import windows as windows_module
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers, drain, finish


def naive_collisions(data, length, masks):
    places = naive.candidates(data, length)
    words = [naive.sax_word(naive.normalised_windows(data[s], length)[t]) for s, t in places]
    words, series = np.array(words), np.array(places)[:, 0]
    counts = []
    for mask in masks:
        kept = words[:, [k for k in range(words.shape[1]) if int(mask) >> 2 * k & 3]]
        assert kept.shape[1] == words.shape[1] - 3
        counts.append([len(set(series[(kept == word).all(axis=1)])) for word in kept])
    return places, np.mean(counts, axis=0), np.std(counts, axis=0)


@awkward.quick
@given(st.integers(0, 999), st.integers(4, 37))
def test_words_equal_the_oracle(seed, length):
    data = awkward.make(seed, [awkward.gaps, awkward.offset, awkward.ragged], count=9, size=60)
    words = sax_words(Windows(Signals.of(as_dataset(data)), length).pack(0))
    expected = [
        "".join("abcd"[k] for k in naive.sax_word(naive.normalised_windows(data[s], length)[t]))
        for s, t in naive.candidates(data, length)
    ]
    assert [spell(word, length) for word in words.word] == expected


@pytest.mark.parametrize("shard_samples", [100, 10_000])
@pytest.mark.parametrize("length", [6, 20])
def test_collisions_and_order_equal_the_oracle(monkeypatch, length, shard_samples):
    monkeypatch.setattr(windows_module, "SHARD_SAMPLES", shard_samples)
    data = awkward.make(0, count=24)
    windows, workers = Windows(Signals.of(as_dataset(data)), length), Workers.create()
    masks = draw_masks(length, np.random.default_rng(5))
    places, mean, spread = naive_collisions(data, length, masks)
    words = np.concatenate([sax_words(windows.pack(shard)).word for shard in windows.shards])
    counted = finish(count_collisions(windows, words, masks, workers))
    np.testing.assert_allclose(counted, (mean, spread))

    filtered = (mean < 2.4) | (mean > 21.6)
    expected = [place for *_, place in sorted(zip(filtered, spread.round(9), places, strict=True))]
    ranked = finish(rank_candidates(windows, 300, np.random.default_rng(5), workers))
    assert list(zip(ranked.series, ranked.start, strict=True)) == expected[:300]


def test_sush_returns_the_best_of_its_first_hundredth():
    data, length = awkward.make(4, count=30, size=60), 8
    masks = draw_masks(length, np.random.default_rng([0, length, 0]))
    places, mean, spread = naive_collisions(data, length, masks)
    order = sorted(zip((mean < 3) | (mean > 27), spread.round(9), places, strict=True))
    gaps = [naive.gap(naive.orderline(data, data[s][t : t + length])) for *_, (s, t) in order[:16]]
    result = drain(ushapelet.search(data, length, "sush"))
    assert (result.scored, result.candidates, result.proven) == (16, 1590, False)
    assert result.best.gap == pytest.approx(max(gaps))
