"""A Python script, on the public API alone, that reproduces a bundle."""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import ushapelet
from ushapelet import prepare
from ushapelet.evaluation import StudyResult, settings_of
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun, Settings

Lines = Iterator[str]
_WIDTH = 88


class _Code(str):
    """An expression, where any other text is written as a literal."""


_DATA = _Code("data")


def script_of(bundle: Bundle) -> str:
    blocks = [_loading(bundle)]
    if bundle.search:
        blocks.append(_search(bundle.search))
    if bundle.clusters:
        blocks.append(_clusters(bundle.clusters))
    if bundle.kernels:
        blocks.append(_kernels(bundle.kernels))
    blocks += (_study(bundle, study) for study in bundle.studies)
    body = "\n\n".join("\n".join(block) for block in blocks)
    head = [f"# Reproduces an analysis that was made with ushapelet {version('ushapelet')}."]
    if any(map(_is_at_home, _located(bundle))):
        head += ["from pathlib import Path", ""]
    head.append("import ushapelet")
    if bundle.steps:
        head.append("from ushapelet import prepare")
    if bundle.clusters and bundle.clusters.result.model and bundle.clusters.result.model.edits:
        head.append("from ushapelet.clustering import edits")
    if bundle.studies:
        head.append("from ushapelet.evaluation import evaluate")
    return "\n".join([*head, "", body, ""])


def _loading(bundle: Bundle) -> Lines:
    source, request = bundle.source, bundle.source.request
    samples = {sample.title: name for name, sample in ushapelet.samples.CATALOGUE.items()}
    if request is None and source.name in samples:
        yield _call("data = ushapelet.samples.load", samples[source.name])
    elif request is None:
        yield "data = ...  # your series"
    else:
        located = _located(bundle)
        if not located.issuperset(_paths(bundle)):
            yield "# Run this in the folder that holds the files."
        files = [_path(path, located) for path in request.paths]
        labels = {"labels": _path(request.labels, located)} if request.labels else {}
        given = files[0] if len(files) == 1 else files
        yield _call("data = ushapelet.load", given, **request.corrections, **labels)
    for step in prepare.as_steps(bundle.steps):
        defaults = {field.name: field.default for field in dataclasses.fields(step)}
        settings = {
            k: getattr(step, k) for k, usual in defaults.items() if getattr(step, k) != usual
        }
        settings.pop("only_if_unknown", None)  # which matters to other files alone
        yield _call(f"data = prepare.{type(step).__name__}", **settings) + ".apply(data)"


def _search(run: SearchRun) -> Lines:
    best, balance = run.result.best, {"balance": run.result.balance}
    if run.result.done:
        yield _call(
            "*_, search = ushapelet.search", _DATA, **_given(ushapelet.search, run.settings)
        )
        yield "best = search.best"
    elif best:
        yield "# The search was stopped early. This was its best u-shapelet by then."
        yield _call("best = ushapelet.score", _DATA, **best.candidate._asdict(), **balance)
    if run.chosen:
        yield _call("chosen = ushapelet.score", _DATA, **run.chosen.candidate._asdict(), **balance)
    yield "print(best.gap, best.members)" if best else "print(search.verdict)"


def _clusters(run: ClusterRun) -> Lines:
    assert run.result.model
    yield _call("*_, result = ushapelet.cluster", _DATA, **_given(ushapelet.cluster, run.settings))
    for name, given in run.result.model.edits:
        target = "*_, result" if name == "regroup" else "result"
        yield _call(f"{target} = edits.{name}", _Code("result"), _DATA, **given)
    yield "labels = result.labels  # from 0, and -1 for unmatched"
    yield "for found in result.explanations:"
    yield "    print(result.names[found.cluster], found.sentence(data))"


def _kernels(run: KernelRun) -> Lines:
    settings = _given(ushapelet.learn, run.settings)
    if "init" in settings:
        scored = (_call("ushapelet.score", _DATA, *one.candidate) for one in settings["init"])
        settings["init"] = list(map(_Code, scored))
    if not run.result.done:
        yield "# Learning was stopped early. This goes on to the end, so its kernels differ."
    yield _call("*_, learned = ushapelet.learn", _DATA, **settings)
    yield "print(learned.table)"


def _study(bundle: Bundle, result: StudyResult) -> Lines:
    """A result holds the settings that it chose too, but not the further files that it took."""
    name, known = result.study, settings_of(result.study)
    given = {key: value for key, value in result.settings.items() if key in known}
    given["random_state"] = result.settings["seed"]
    if "channel" in given:
        given["channel"] = bundle.data.channels.index(given["channel"])
    lacking = {
        "noise": given.get("noise") == "own",
        "test": given.get("held_out", 0) is None,
        "table": "table" in known,
    }
    given = {key: value for key, value in given.items() if value is not None}
    given |= {key: _Code("...") for key in lacking if lacking[key]}
    lines = [_call(f"*_, {name} = evaluate", name, _DATA, **given), f"print({name}.finding)"]
    if "reference" in known:
        yield "# If you chose reference speech, add reference=ushapelet.load(FILE)."
    if any(lacking.values()):
        yield "# To run this study, put the data of its further files in place of the dots."
        lines = [textwrap.indent(line, "# ") for line in lines]
    yield from lines


def _given(function: Callable[..., Any], settings: Settings) -> dict[str, Any]:
    """The seed, and the settings that are not the function's defaults."""
    usual = inspect.signature(function).parameters
    given = {k: v for k, v in settings.items() if k == "random_state" or v != usual[k].default}
    if lengths := given.get("length"):
        lengths = [int(one) if str(one).isdecimal() else one for one in lengths]
        given["length"] = lengths if lengths[1:] else lengths[0]
    return given


def _call(start: str, /, *values: Any, **named: Any) -> str:
    parts = [*map(_literal, values), *(f"{name}={_literal(v)}" for name, v in named.items())]
    line = f"{start}({', '.join(parts)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])


def _literal(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, float) and value in (float("inf"), float("-inf")):
        return f'float("{value}")'
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def _paths(bundle: Bundle) -> list[Path]:
    request = bundle.source.request
    return [*request.paths, *filter(None, [request.labels])] if request else []


def _located(bundle: Bundle) -> set[Path]:
    """The files whose folder is known. A project holds names, which any file here may share."""
    request = bundle.source.request
    return {path for path in _paths(bundle) if request and request.at_hand and not _is_bare(path)}


def _is_at_home(path: Path) -> bool:
    return path.absolute().is_relative_to(Path.home())


def _is_bare(path: Path) -> bool:
    """Whether only its name is of use: it is not there, or is a tab's copy of an upload."""
    tab = path.parent.parent
    uploaded = tab.parent == Path(gettempdir()) and tab.name.startswith("ushapelet-")
    return uploaded or not path.exists()


def _path(path: Path, located: set[Path]) -> str:
    """A script is passed on, so it does not spell out its author's home folder."""
    if path not in located:
        return path.name
    if _is_at_home(path):
        within = path.absolute().relative_to(Path.home())
        return _Code(f"Path.home() / {_literal(within.as_posix())}")
    return path.absolute().as_posix()
