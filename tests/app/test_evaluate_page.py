import base64
import io

import numpy as np
import soundfile
from playwright.sync_api import expect

from ushapelet import samples
from voices import RATE, voice

PATIENT = {"timeout": 90_000}


def ask(tab, question):
    tab.go("Evaluate")
    tab.card("questions").get_by_text(question).click()
    expect(tab.status).to_contain_text(question, **PATIENT)


def run(tab):
    tab.button("Run the study").click()
    expect(tab.status).to_contain_text("Finished in", **PATIENT)


def test_a_study_is_stopped_and_advice_is_applied(tab, tmp_path):
    ask(tab, "labels apart")
    tab.button("Run the study").click()
    tab.button("Stop").click()
    expect(tab.status).to_contain_text("Stopped before the end", **PATIENT)

    np.savetxt(tmp_path / "load.txt", samples.power_demand(2).series[0])
    tab.upload(tmp_path / "load.txt")
    tab.wait_for("336 samples")
    tab.go("Structure")
    tab.wait_for("cycle of 24 samples")
    expect(tab.card("measures").get_by_role("row")).to_have_count(9)
    ask(tab, "labels apart")
    expect(tab.card("about")).to_contain_text("needs a label for each series", **PATIENT)

    ask(tab, "Which method")
    run(tab)
    cells = tab.card("numbers").get_by_role("cell")
    expect(cells).to_have_count(9, **PATIENT)
    method, length, count = (cells.nth(place).inner_text() for place in (1, 4, 7))
    assert tab.plot("advice-2", "view.model.below[0].ticker.ticks.join() == '2,4,8,16,32'")
    tab.button("Use these settings").click()
    expect(tab.status).to_contain_text(f"{count} kernels explain", **PATIENT)
    expect(tab.field("Length")).to_have_value(length.split()[0])
    expect(tab.page.get_by_role("combobox", name="Method")).to_contain_text(method)


def test_ones_own_noise_is_taken_out_heard_and_saved(tab, tmp_path):
    for name, tone in (("voice", 500), ("noise", 1500)):
        soundfile.write(tmp_path / f"{name}.wav", voice([tone], tone, 1), RATE)
    tab.upload(tmp_path / "voice.wav")
    tab.wait_for("4,000 samples")
    ask(tab, "from noise")
    tab.page.get_by_role("combobox", name="Noise").click()
    tab.page.locator("[role=listbox]").get_by_text("My own").click()
    tab.button("Run the study").click()
    tab.wait_for("Choose a recording of the noise alone")
    tab.card("recording-upload").locator("input[type=file]").set_input_files(tmp_path / "noise.wav")
    tab.wait_for("Noise: noise.wav")
    run(tab)
    tab.wait_for("With your noise added")
    source = tab.card("players").locator("audio[aria-label=Separated]").get_attribute("src")
    heard = soundfile.read(io.BytesIO(base64.b64decode(source.partition(",")[2])))[0]
    assert np.corrcoef(heard, voice([500], 500, 1)[2800:])[0, 1] > 0.95
    with tab.page.expect_download() as download:
        tab.button("Save the separated signal").click()
    np.testing.assert_array_equal(soundfile.read(download.value.path())[0], heard)
    tab.go("Other noises")
    tab.wait_for("Babble noise (ε-NSS)")
