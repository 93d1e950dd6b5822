import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from ushapelet import InputError, samples
from ushapelet.evaluation import auditory, hearing, subjects, tuning
from ushapelet.evaluation.gammachirp import best_filters
from ushapelet.evaluation.sound import resampled
from ushapelet.evaluation.subject_table import read_subjects
from ushapelet.workers import drain
from voices import RATE, gammachirp, recordings, voice

NAMES = ["Ann", "Bo", "S7"]


@pytest.mark.parametrize("frequency", [300, 1000, 4000])
def test_a_known_filter_is_recovered(frequency):
    tone, _ = best_filters(gammachirp(frequency, 320, 16_000, width=1.5), 16_000)
    assert tone[:3] == pytest.approx((1, frequency, 1.5), rel=0.01)
    tone, chirp = best_filters(gammachirp(frequency, 320, 16_000, chirp=-2), 16_000)
    assert tone.correlation < 0.995 < chirp.correlation
    assert chirp.chirp == pytest.approx(-2, abs=0.1)


def test_tuning_of_filters_of_known_frequency_and_q10():
    centres = np.array([400, 1000, 2500, 5000])
    bank = [gammachirp(centre, 1600, 16_000) for centre in centres]
    # The power of a gammatone falls as (1 + (distance / b)²)⁻⁴.
    q10 = centres / (2 * 1.019 * (24.7 + 0.108 * centres) * np.sqrt(10**0.25 - 1))
    np.testing.assert_allclose(tuning.tuning(bank, 16_000), [centres, q10], rtol=0.01)
    assert tuning.q10_slope(centres, 2 + 3 * centres / 1000) == pytest.approx(3)
    assert tuning.tone_response(bank, 16_000, np.array([2400, 420, 4700])).tolist() == [2, 0, 3]
    assert tuning.frequency_loss(centres[:2], centres) == 0.5


def test_a_kernel_of_hum_is_steady_and_one_of_bursts_is_not():
    hum = 0.05 * np.sin(2 * np.pi * 100 * np.arange(2 * RATE) / RATE)
    assert tuning.steady([hum[:80], gammachirp(900)], voice([900]) + hum).tolist() == [True, False]


def test_kernels_of_gammatones_fit_better_than_those_of_clatter_or_noise():
    rng = np.random.default_rng(0)
    clatter = np.convolve(rng.random(2 * RATE) < 0.005, rng.standard_normal(80), "same")
    data = recordings([voice([400, 900, 1400]), clatter], ["tones", "clatter"])
    result = drain(auditory(data, n_kernels=3))
    fits = result.tables["summary"].set_index(["Sound", "Method"])["Gammatone, median"]
    assert fits["tones", "Sparse coding"] > 0.95
    assert max(fits["clatter", "Sparse coding"], fits["White noise", "White noise"]) < 0.6
    assert 'kernels of "tones"' in result.finding
    assert len(result.arrays["kernels"]) == len(result.tables["filters"])


def test_real_speech_with_a_band_removed_lies_further_from_the_reference():
    speech = resampled(samples.load("speech"), RATE).series[0]
    muffled = signal.sosfiltfilt(signal.butter(8, 500, fs=RATE, output="sos"), speech)
    data = recordings([speech, muffled], ["whole", "muffled"])
    result = drain(hearing(data, n_kernels=12, length="10 ms"))
    loss = result.tables["speakers"].set_index("speaker")["frequency_loss"]
    assert loss["muffled"] > 0.4 > loss["whole"]
    kernels = result.tables["kernels"]
    assert kernels["frequency"][kernels["speaker"] == "muffled"].max() < 600
    assert "not a diagnosis" in result.notes[0]


def test_a_planted_link_between_speech_and_hearing_is_found():
    tones, kept = np.arange(300, 1600, 250), [6, 5, 4, 3, 2, 6]
    sounds = [voice(tones[:count], seed) for seed, count in enumerate(kept)]
    table = pd.DataFrame({"id": list("abcde"), "PTA": [10, 30, 50, 75, 95]})
    reference = recordings([voice(tones, 9)])
    result = drain(
        subjects(recordings(sounds, [*"abcdef"]), table, reference=reference, n_kernels=6)
    )
    people, found = result.tables["subjects"], result.tables["summary"].iloc[0]
    expected = stats.pearsonr(people["frequency_loss"], table["PTA"])
    assert (found["Pearson r"], found["p"]) == pytest.approx(tuple(expected))
    assert found["Pearson r"] > 0.8 and found["p, adjusted for all pairs"] >= found["p"]
    assert people["group"].tolist() == [
        "Normal hearing",
        *["Moderate loss"] * 2,
        *["Severe loss"] * 2,
    ]
    assert result.tables["summary"]["p"].count() == 2 and '"f"' in result.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "id,L500,L1000,L2000,R500,R1000,R2000,AzBio,onset\n"
        "Ann,10,20,30,50,50,50,90.5,\nBo,80,80,80,60,70,80,12,3\nS7,,5,5,40,40,40,55,0\n",
        "Our study\n\nAge of onset;Speech score (%);Right 0,5 kHz;Right 1 kHz;Right 2 kHz;"
        "left_500_Hz;left_1000_Hz;left_2000_Hz;Name\n"
        ";90,5;50;50;50;10;20;30;ANN\n\n3;12;60;70;80;80;80;80;bo\n0;55;40;40;40;;5;5;s7\n",
        "Subject\tPTA left\tPTA right\tScore\tOnset (years)\n"
        "Ann\t20\t50\t90.5\t\nBo\t80\t70\t12\t3\nS7\t\t40\t55\t0\nOther\t1\t1\t1\t1\n",
    ],
)
def test_a_table_of_subjects_is_read_however_it_is_saved(tmp_path, text):
    (path := tmp_path / "subjects.csv").write_text(text)
    people, audiograms = read_subjects(path, NAMES)
    assert people["speaker"].tolist() == NAMES
    expected = [[20, 90.5, np.nan], [70, 12, 3], [40, 55, 0]]
    np.testing.assert_array_equal(people[["pta", "speech_score", "onset"]], expected)
    assert len(audiograms) == (0 if "PTA" in text else 17)


def test_numbered_speakers_are_found_with_or_without_zeros():
    people, _ = read_subjects(pd.DataFrame({"PTA": [5, 9], "subject": [7.0, 12]}), ["12", "007"])
    assert dict(people[["speaker", "pta"]].to_numpy()) == {"007": 5, "12": 9}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": ["x", "y", "z"], "PTA": 1}, "No column .* names the speakers"),
        ({"id": ["Ann", "Bo", "bo"], "PTA": 1}, 'several rows for "Bo"'),
        ({"id": NAMES, "height": 1}, "needs a column"),
        ({"id": NAMES, "PTA": [1, "deaf", 2]}, 'For "Bo", "PTA" holds "deaf"'),
        ({"id": NAMES, "score in quiet": 1, "score in noise": 2}, "could each be the speech score"),
    ],
)
def test_an_unclear_table_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_subjects(pd.DataFrame(columns), NAMES)


def test_recordings_without_a_label_are_no_speaker():
    sounds = [voice([500, 1300], seed) for seed in range(2)]
    settings = {"reference": recordings(sounds[:1]), "n_kernels": 2, "length": 40}
    result = drain(hearing(recordings(sounds, ["(no label)", "Ann"]), **settings))
    assert result.tables["speakers"]["speaker"][1:-1].tolist() == ["Ann"]
    assert "Left out, for want of a label: 1 series." in result.notes
    result = drain(hearing(recordings(sounds, ["(no label)", None]), **settings))
    assert result.tables["speakers"]["speaker"][1:-1].tolist() == ["Speaker"]


def test_only_the_same_speech_is_called_the_reference_itself():
    data = recordings([voice([500, 1300], seed) for seed in range(3)], NAMES)

    def notes(speakers, reference):
        found = hearing(data.take(speakers), reference=reference, n_kernels=2, length=40)
        return [note for note in next(found).notes if "itself" in note]

    assert notes([0, 1], data.take([2])) == []
    assert notes([0, 1], recordings(data.series[1:2])) == [
        "The speech of Bo is the reference itself, so they are alike."
    ]
