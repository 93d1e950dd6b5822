"""The fields of a study that are always on show."""

from pathlib import Path
from typing import Any

import panel_material_ui as pmui

from ushapelet_app.plots.axes import shorten
from ushapelet_app.state.evaluate import Study
from ushapelet_app.state.uploads import Uploads
from ushapelet_app.widgets.fields import SELECT, offer_channels
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.run_bar import length_field
from ushapelet_app.work.sources import Request

# Each picker's words before and after a choice, and what it takes.
_PICKERS = {
    "recording": ("Choose the noise", "Noise", "files"),
    "reference": ("Reference speech", "Reference", "files"),
    "table": ("Table of subjects", "Table", "file"),
}


def field(study: Study, name: str, uploads: Uploads) -> Any:
    if name == "length":
        return length_field(study)
    if name == "channel":
        return _channels(study)
    if name in _PICKERS:
        return _picker(study, name, uploads)
    return pmui.Select.from_param(study.settings.param[name], description="", width=115, **SELECT)


def _channels(study: Study) -> pmui.Select:
    select = pmui.Select(label="Channel", width=150, **SELECT)
    offer_channels(select, study.data)
    select.value = study.settings.channel  # type: ignore[attr-defined]
    study.settings.param.watch(lambda event: select.param.update(value=event.new), "channel")
    study.param.watch(lambda event: offer_channels(select, event.new), "data")
    select.param.watch(lambda event: study.settings.param.update(channel=event.new or 0), "value")
    return select


def _picker(study: Study, name: str, uploads: Uploads) -> FilePicker:
    (invitation, chosen, kind), settings = _PICKERS[name], study.settings

    def take(paths: list[Path]) -> None:
        settings.param.update({name: tuple(paths)})
        picker.text = f"{chosen}: {shorten(Request(tuple(paths)).name)}"

    def refuse(message: str) -> None:
        study.job.reset()
        study.job.param.update(status="failed", error=message)

    picker = FilePicker(uploads, take, refuse, text=invitation, kind=kind, variant="outlined")
    picker.css_classes = [f"{name}-upload"]
    if name == "recording":
        picker.visible = settings.noise == "own"  # type: ignore[attr-defined]
        settings.param.watch(lambda event: setattr(picker, "visible", event.new == "own"), "noise")
    return picker
