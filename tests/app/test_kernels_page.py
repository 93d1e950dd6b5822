import base64
import io
import re

import numpy as np
import soundfile
from playwright.sync_api import expect

from ushapelet import samples
from ushapelet.generators import TONES

PATIENT = {"timeout": 90_000}


def choose(tab, field, option):
    tab.page.get_by_role("combobox", name=field).click()
    menu = tab.page.locator("[role=listbox]")
    menu.get_by_text(option, exact=True).click()
    menu.wait_for(state="detached")


def sound(tab, name):
    source = tab.card("players").locator(f"audio[aria-label={name}]").get_attribute("src")
    return soundfile.read(io.BytesIO(base64.b64decode(source.partition(",")[2])))[0]


def test_tones_are_learned_sorted_switched_off_and_heard(tab, tmp_path):
    soundfile.write(tmp_path / "tones.wav", samples.pure_tones(0.2).series[0] / 2, 16_000)
    tab.upload(tmp_path / "tones.wav")
    tab.wait_for("48,000 samples")
    tab.button("Apply").wait_for()
    tab.go("Kernels")
    choose(tab, "Kernels", "5")
    tab.button("Learn kernels").click()
    expect(tab.status).to_contain_text("Finished in", **PATIENT)
    expect(tab.status).to_contain_text("5 kernels explain 9")

    choose(tab, "Sort by", "Frequency")
    names = tab.card("gallery").locator(".name")
    tones = [re.compile(f" {tone} Hz") for tone in ("100", "500", "1,000", "2,000", "3,000")]
    expect(names).to_have_text(tones, **PATIENT)
    assert set(tab.dots("timeline")["key"]) == set(range(5))

    player = tab.card("players").locator("audio[aria-label=Reconstruction]")
    before = player.get_attribute("src")
    tab.card("gallery").get_by_role("checkbox").first.click()
    expect(player).not_to_have_attribute("src", before, **PATIENT)
    original, rebuilt = sound(tab, "Original"), sound(tab, "Reconstruction")
    assert np.std(rebuilt[400:2800]) < 0.05 * np.std(original)  # where the 100 Hz tone was
    assert np.corrcoef(original[3600:6000], rebuilt[3600:6000])[0, 1] > 0.97

    before = player.get_attribute("src")
    tab.drag("timeline", 0.5, 1.0)
    expect(player).not_to_have_attribute("src", before, **PATIENT)
    assert abs(len(sound(tab, "Original")) - 8000) < 500

    names.nth(2).click()
    tab.card("timeline").get_by_text("Close-up").click()
    tab.plot("timeline", "view.model.x_range.end - view.model.x_range.start < 0.2")
    assert int(names.nth(2).inner_text().split()[0]) - 1 in tab.dots("timeline")["key"]
    tab.go("All kernels")
    peaks = tab.plot(
        "all-spectra",
        """view.model.renderers.map(({data_source: {data}}) =>
            [data.x[data.y.indexOf(Math.max(...data.y.filter(isFinite)))], data.y[0]])""",
    )
    from_the_top = [frequency for frequency, _ in sorted(peaks, key=lambda peak: -peak[1])]
    np.testing.assert_allclose(from_the_top, TONES, atol=10)
    tab.go("Chosen kernel")
    tab.wait_for("Centre 1,000 Hz")
    tab.go("U-shapelets")
    tab.wait_for("Cut the recording into series first")


def test_learning_is_paused_inspected_resumed_and_stopped(tab, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 200_000)
    soundfile.write(tmp_path / "long.wav", np.convolve(noise, np.hanning(9)) / 4, 48_000)
    tab.upload(tmp_path / "long.wav")
    tab.wait_for("200,008 samples")
    tab.button("Apply").wait_for()
    tab.go("Kernels")
    choose(tab, "Kernels", "32")
    tab.button("Learn kernels").click()
    expect(tab.card("gallery").locator(".tile")).to_have_count(32, **PATIENT)

    tab.button("Pause").click()
    tab.wait_for("Paused · round")
    assert len(tab.dots("timeline")["key"]) > 100
    paused = tab.status.inner_text()
    tab.go("Chosen kernel")
    tab.wait_for("of its clearest occurrences")
    assert tab.status.inner_text() == paused

    tab.button("Resume").click()
    tab.wait_for("when learning ends or is paused")
    tab.button("Stop").click()
    tab.wait_for("Stopped. Uses and shares are those of a sample")
    tab.wait_for("of its clearest occurrences")
    expect(tab.button("Learn kernels")).to_be_visible()


def test_kernels_start_from_u_shapelets_and_methods_are_compared(tab):
    tab.search("50")
    tab.go("Kernels")
    tab.button("Learn kernels").wait_for()
    tab.field("Length").fill("999")
    tab.button("Learn kernels").click()
    tab.wait_for("longer than the signal")
    tab.field("Length").fill("")
    tab.go("U-shapelets")
    tab.button("Start kernels from the u-shapelets").click()
    expect(tab.status).to_contain_text("Length 50;", **PATIENT)
    tab.wait_for("the best u-shapelet has 0.75")
    assert len(tab.dots("kernel-orderline")["x"]) == 200
    tab.go("Methods")
    tab.button("Demonstration").click()
    assert tab.plot("sliding", "view.model.below[0].ticker.ticks.length == 5")
