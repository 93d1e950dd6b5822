"""Turn recordings into series: cut, resample, clean, and keep the steps as a recipe."""

from ushapelet.prepare.around import CutAtAnnotations, CutAtPeaks
from ushapelet.prepare.audio import Envelope, Mfcc
from ushapelet.prepare.cleaning import ChooseChannels, Detrend, FillGaps, LeaveOut
from ushapelet.prepare.clock import is_cut, is_dated, timeline
from ushapelet.prepare.cuts import CutCalendar, CutWindows
from ushapelet.prepare.proposal import Proposal, is_recording, propose
from ushapelet.prepare.recipes import (
    CUTS,
    STEPS,
    apply,
    as_steps,
    describe,
    from_json,
    load_recipe,
    save_recipe,
    to_json,
)
from ushapelet.prepare.resample import Resample
from ushapelet.prepare.step import Field, Step
from ushapelet.prepare.timing import SetTime

__all__ = [
    "CUTS",
    "STEPS",
    "ChooseChannels",
    "CutAtAnnotations",
    "CutAtPeaks",
    "CutCalendar",
    "CutWindows",
    "Detrend",
    "Envelope",
    "Field",
    "FillGaps",
    "LeaveOut",
    "Mfcc",
    "Proposal",
    "Resample",
    "SetTime",
    "Step",
    "apply",
    "as_steps",
    "describe",
    "from_json",
    "is_cut",
    "is_dated",
    "is_recording",
    "load_recipe",
    "propose",
    "save_recipe",
    "timeline",
    "to_json",
]
