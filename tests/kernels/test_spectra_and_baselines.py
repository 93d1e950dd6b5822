import numpy as np
import pytest

from ushapelet import InputError, TimeBase, samples
from ushapelet.clustering.baselines import whole_series_kmeans
from ushapelet.kernels.baselines import BASELINES, sliding_window_kernels
from ushapelet.kernels.spectra import spectrum
from ushapelet.kernels.whole_series import cluster_series
from ushapelet.metrics import agreement


@pytest.mark.parametrize("frequency", [100, 137.5, 3000])
@pytest.mark.parametrize("phase", [0, 1, 2])
def test_the_centre_of_a_short_tone_is_exact(frequency, phase):
    tone = 5 + np.sin(2 * np.pi * frequency * np.arange(320) / 16_000 + phase)
    assert spectrum(tone, TimeBase(1 / 16_000)).centre == pytest.approx(frequency, abs=0.01)


def test_a_gabor_wave_has_its_textbook_bandwidth():
    time = np.arange(-100, 100)
    found = spectrum(np.exp(-(time**2) / (2 * 15**2)) * np.cos(2 * np.pi * 0.2 * time))
    assert found.bandwidth == pytest.approx(np.sqrt(np.log(2)) / (np.pi * 15), rel=0.005)
    assert found.power.sum() == pytest.approx(1)
    assert spectrum(np.ones(9))[2:] == (0, 0)


def test_sliding_window_k_means_gives_sine_waves():
    recording = samples.cylinder_bell_funnel(90).values[:, 0]
    for kernel in sliding_window_kernels(recording, "kmeans", 3, 128):
        power = np.abs(np.fft.rfft(kernel)[1:]) ** 2
        assert power[0] > 0.9 * power.sum()


@pytest.mark.parametrize("method", BASELINES)
def test_every_baseline_gives_unit_kernels_on_gappy_channels(method):
    series = np.random.default_rng(0).normal(size=(4, 60, 2))
    series[0, 20] = np.nan
    kernels = sliding_window_kernels(series, method, 3, 8)
    assert kernels.shape == (3, 8, 2)
    np.testing.assert_allclose(np.linalg.norm(kernels, axis=(1, 2)), 1)
    with pytest.raises(InputError, match="constant"):
        sliding_window_kernels(np.ones(99), method, 3, 8)


def test_whole_series_are_grouped_by_shape_and_their_lags_found():
    data = samples.hidden_patterns(45, 100, background=0, noise_level=0.1)
    found = cluster_series([*data.series, np.ones(50)], 3)
    assert agreement(data.labels, found.labels[:-1])["ari"] == 1
    assert found.labels[-1] == -1
    first = found.labels[:-1] == 0
    assert np.ptp((data.table["pattern start"].to_numpy(int) - found.lags[:-1])[first]) <= 1


def test_a_lag_penalty_tells_positions_apart():
    rng = np.random.default_rng(0)
    places = np.tile([25, 75], 15)
    series = np.exp(-((np.arange(100) - places[:, None] - rng.integers(-2, 3, (30, 1))) ** 2) / 20)
    assert agreement(places, cluster_series(series, 2, lag_penalty=2).labels)["ari"] == 1
    assert cluster_series(series, 1).similarities.min() > 0.9


def test_baselines_take_a_seed_of_over_32_bits():
    data, seed = samples.cylinder_bell_funnel(12, 32), 2**32 + 5
    assert set(whole_series_kmeans(data, 3, seed)) == {0, 1, 2}
    for method in BASELINES:
        assert sliding_window_kernels(data, method, 2, 8, random_state=seed).shape == (2, 8)
