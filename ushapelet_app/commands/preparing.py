"""The command line's flags for preparing data."""

import argparse
import sys
from typing import TYPE_CHECKING

from ushapelet.errors import InputError
from ushapelet_app import stopping

if TYPE_CHECKING:
    from ushapelet.dataset import Dataset
    from ushapelet.prepare import Step

_AROUND = ("peaks", "annotations")
_CALENDAR = ("day", "week", "month", "year")


def add_preparing_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "preparing",
        'Steps are taken in the order below. A SPAN is a number of samples or a duration ("2 s").',
    )
    add = group.add_argument
    add("--recipe", metavar="FILE", help="take the steps of a saved recipe")
    add("--spacing", metavar="TIME", help='set the time between samples, such as "15 min"')
    add("--start", metavar="DATE", help="set the date of the first sample, such as 1997-01-01")
    add("--start-zone", metavar="ZONE", help="set the time zone, such as Europe/Amsterdam")
    add("--channel", action="append", metavar="NAME", help="keep this channel (repeat for more)")
    add("--resample", metavar="TO", help='such as "100 Hz" or "1 h"; "even" for uneven times')
    add("--fill-gaps", metavar="SPAN", help="fill gaps up to this long")
    add("--detrend", metavar="SPAN", help='remove drift slower than this, or a straight "line"')
    sound = group.add_mutually_exclusive_group().add_argument
    sound("--mfcc", metavar="N[,N]", help="turn sound into these MFCC coefficients (2 is usual)")
    sound("--envelope", metavar="SPAN", help='take the envelope over frames, such as "25 ms"')
    add(
        "--cut",
        metavar="HOW",
        help=f"cut a recording into series: auto, {', '.join(_AROUND + _CALENDAR)}, or a SPAN",
    )
    add("--every", metavar="SPAN", help="with --cut SPAN: the step between windows")
    add("--before", metavar="SPAN", help="how much to keep before each peak or annotation")
    add("--after", metavar="SPAN", help="how much to keep after each peak or annotation")
    add("--symbol", action="append", help="cut only at this annotation (repeat for more)")
    add("--leave-out", action="append", metavar="ID", help="drop this series (repeat for more)")
    add("--save-recipe", metavar="FILE", help="save all steps taken, for use on other files")


def prepare_from_arguments(data: "Dataset", args: argparse.Namespace) -> "Dataset":
    """The data after the steps that the flags ask for, each of which is told on standard error."""
    from ushapelet import prepare

    how = (args.cut or "").strip().lower()
    cuts = _cuts(how, args)
    done = len(data.recipe)
    if args.recipe:
        data = prepare.apply(data, prepare.load_recipe(args.recipe))
    data = prepare.apply(data, [*_before_cutting(args), *cuts])
    if how == "auto":
        proposal = prepare.propose(data)
        print(proposal.reason if proposal else "The data needs no cut.", file=sys.stderr)
        data = prepare.apply(data, proposal.steps if proposal else ())
    if args.leave_out:
        data = prepare.LeaveOut(args.leave_out).apply(data)
    for sentence in prepare.describe(data.recipe[done:]):
        print(sentence, file=sys.stderr)
    if args.save_recipe:
        with stopping.postponed():
            prepare.save_recipe(data.recipe, args.save_recipe)
    return data


def _before_cutting(args: argparse.Namespace) -> "list[Step]":
    from ushapelet import prepare

    steps: list[Step] = []
    if args.spacing or args.start or args.start_zone:
        steps.append(prepare.SetTime(args.spacing, args.start, args.start_zone))
    if args.channel:
        steps.append(prepare.ChooseChannels(args.channel))
    if args.resample:
        steps.append(prepare.Resample(None if args.resample.lower() == "even" else args.resample))
    if args.fill_gaps:
        steps.append(prepare.FillGaps(args.fill_gaps))
    if args.detrend:
        steps.append(prepare.Detrend(None if args.detrend.lower() == "line" else args.detrend))
    if args.mfcc:
        steps.append(prepare.Mfcc(args.mfcc.split(",")))
    if args.envelope:
        steps.append(prepare.Envelope(args.envelope))
    return steps


def _cuts(how: str, args: argparse.Namespace) -> "list[Step]":
    from ushapelet import prepare

    windows = how[:1].isdigit() or how.startswith(".")
    if how and not windows and how not in ("auto", *_AROUND, *_CALENDAR):
        raise InputError(
            f'There is no cut "{args.cut}". Give auto, {", ".join(_AROUND + _CALENDAR)}, or a '
            'length such as "10 s".'
        )
    if (args.before or args.after) and how not in _AROUND:
        raise InputError("--before and --after need --cut peaks or --cut annotations.")
    if args.symbol and how != "annotations":
        raise InputError("--symbol needs --cut annotations.")
    if args.every and not windows:
        raise InputError('--every needs a window length, such as --cut "10 s".')
    if how == "peaks":
        return [prepare.CutAtPeaks(args.before, args.after)]
    if how == "annotations":
        return [prepare.CutAtAnnotations(args.before, args.after, args.symbol)]
    if how in _CALENDAR:
        return [prepare.CutCalendar(how)]
    return [prepare.CutWindows(how, args.every)] if windows else []
