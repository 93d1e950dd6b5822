"""The format's promise: every kind of record that a project file can hold, with its fields.

A file names only a key of `KINDS`, never a class. Any change to the names, fields or types here
is a new `VERSION`, and the reader must go on opening the earlier ones.

A type is one of `values.SCALARS`, one of `arrays.SHAPES`, "table" or a kind, or is built from
others: "T?" may be null, "T[]" is a list, "{K: V}" a mapping, "(A, B)" a row, and "A|B" either
of two kinds.
"""

from typing import NamedTuple

FORMAT = "ushapelet project"
VERSION = 1


class Kind(NamedTuple):
    home: str
    fields: dict[str, str]


def _kind(home: str, /, **fields: str) -> Kind:
    return Kind(home, fields)


_APP, _CLUSTERING = "ushapelet_app", "ushapelet.clustering"
_SEARCH = "ushapelet.discovery.results"

# fmt: off
KINDS = {
    "project": _kind(
        f"{_APP}.project.contents:Project",
        source="source", history="run[]", shown="{name: int}", settings="{name: settings}",
        second="source?", page="name",
    ),
    "run": _kind(
        f"{_APP}.project.contents:Run",
        number="int", finished="text", seconds="float",
        outcome="search_run|cluster_run|kernel_run|study_run", leaders="(float, float, int)[]",
    ),
    # The data, and how it was read and prepared
    "source": _kind(
        f"{_APP}.work.sources:Source",
        name="text", data="dataset", summary="text", notes="text[]", about="text",
        request="request?", reading="reading?", earlier="dataset[]",
    ),
    "request": _kind(
        f"{_APP}.work.sources:Request", files="text[]", corrections="settings", labels="text?"
    ),
    "reading": _kind(
        "ushapelet.io.reading:Reading",
        data="dataset", how="text[]", notes="text[]", preview="table?", options="settings",
        choices="settings",
    ),
    "dataset": _kind(
        "ushapelet.dataset:Dataset",
        values="matrix", starts="ints", lengths="ints", table="table", channels="text[]",
        units="text[]", time="time?", stamps="floats?", events="table?", recipe="settings[]",
    ),
    "time": _kind("ushapelet.timebase:TimeBase", step="float"),
    # Search
    "search_run": _kind(
        f"{_APP}.export.bundle:SearchRun",
        settings="settings", result="search", chosen="shapelet?", survey="survey?",
    ),
    "search": _kind(
        f"{_SEARCH}:SearchSnapshot",
        best="shapelet?", runners_up="shapelet[]", by_length="shapelet[]", stage="name",
        progress="float", scored="int", candidates="int", lengths="int[]", balance="float",
        proven="flag",
    ),
    "shapelet": _kind(
        f"{_SEARCH}:Shapelet",
        series="int", start="int", length="int", channel="int", values="floats",
        orderline="floats", positions="ints", cut="cut?", strength="float",
    ),
    "cut": _kind(
        f"{_SEARCH}:Cut",
        gap="float", threshold="float", near_mean="float", near_std="float", far_mean="float",
        far_std="float",
    ),
    "survey": _kind(
        f"{_SEARCH}:Survey",
        length="int", channel="int", series="ints", start="ints", collision_mean="floats",
        collision_spread="floats", kind="words", mean_bounds="(float, float)", words="words",
        gap="floats", same_split="flags", good_enough="flags", rand_index="floats",
        random="flags", progress="float",
    ),
    # Clusters
    "cluster_run": _kind(
        f"{_APP}.export.bundle:ClusterRun",
        settings="settings", result="clusters", unusual="unusual?", stability="stability?",
        comparison="comparison?", assigned="(dataset, clusters)?",
    ),
    "clusters": _kind(
        f"{_CLUSTERING}.results:ClusterSnapshot",
        labels="ints", note="text", progress="float", approach="text", agreement="{int: float}",
        aspects="{name: float}", splits="explanation[]", explanations="explanation[]",
        confidence="floats", places="matrix", model="model", previous="clusters?",
        classes="assignment?", measured="floats[]",
    ),
    "explanation": _kind(
        f"{_CLUSTERING}.results:Explanation",
        cluster="int", shapelet="shapelet?", threshold="float", conditions="condition[]",
        shapelets="shapelet?[]", either="flag", selected="flags", precision="float",
        recall="float",
    ),
    "assignment": _kind(
        f"{_CLUSTERING}.assignment:Assignment", labels="ints", confidence="floats", places="matrix"
    ),
    "unusual": _kind(f"{_CLUSTERING}.unusual:UnusualSnapshot", ranked="oddity[]", progress="float"),
    "oddity": _kind(
        f"{_CLUSTERING}.unusual:Oddity",
        series="int", score="float", start="int", length="int", channel="int", reason="text",
    ),
    "stability": _kind(f"{_CLUSTERING}.quality:Stability", refits="float[]", progress="float"),
    "comparison": _kind(
        f"{_CLUSTERING}.quality:Comparison", labels="{text: ints}", progress="float"
    ),
    # The fitted model
    "model": _kind(
        f"{_CLUSTERING}.model:Model",
        rules="rule[]", assigner="classifier|templates?", targets="int[]", names="text[]",
        recipe="settings[]", channels="text[]", time="time?", edits="(name, settings)[]",
    ),
    "rule": _kind(f"{_CLUSTERING}.model:Rule", cluster="int", condition="condition", doubt="float"),
    "condition": _kind(
        f"{_CLUSTERING}.measures:Condition",
        measure="shape|level|spread|covariate", threshold="float", above="flag",
    ),
    "shape": _kind(
        f"{_CLUSTERING}.measures:Shape", values="floats", channel="int", source="text", start="int"
    ),
    "level": _kind(f"{_CLUSTERING}.measures:Level", channel="int", begin="int", end="int"),
    "spread": _kind(f"{_CLUSTERING}.measures:Spread", channel="int"),
    "covariate": _kind(f"{_CLUSTERING}.measures:Covariate", name="text"),
    "classifier": _kind(
        f"{_CLUSTERING}.consensus.classifier:Classifier",
        bank="bank", scalings="{feature: scaling}", weights="{feature: matrix}", centres="matrix",
        usual="float",
    ),
    "bank": _kind(
        f"{_CLUSTERING}.consensus.features:Bank",
        queries="queries[]", size="int", covariates="text[]",
    ),
    "queries": _kind(
        f"{_CLUSTERING}.consensus.features:Queries",
        channel="int", differenced="flag", share="float", pooling="int", values="matrix",
    ),
    "feature": _kind(
        f"{_CLUSTERING}.consensus.features:Key",
        measure="text", channel="int", differenced="flag", share="float",
    ),
    "scaling": _kind(
        f"{_CLUSTERING}.consensus.scaling:Scaling",
        least="floats", centre="floats", slope="floats", scale="floats",
        sizes="(float, float, float)",
    ),
    "templates": _kind(
        f"{_CLUSTERING}.background.templates:Templates",
        templates="template[]", limits="floats", kinds="ints", axes="matrix",
    ),
    "template": _kind(
        f"{_CLUSTERING}.background.patterns:Template",
        scale="scale", values="floats", chance_mean="float", chance_std="float",
    ),
    "scale": _kind(
        f"{_CLUSTERING}.background.patterns:Scale", channel="int", length="int", differenced="flag"
    ),
    # Kernels
    "kernel_run": _kind(
        f"{_APP}.export.bundle:KernelRun", settings="settings", init="shapelet[]?", result="kernels"
    ),
    "kernels": _kind(
        "ushapelet.kernels.results:KernelSnapshot",
        dictionary="dictionary", objective="float[]", uses="ints", shares="floats", stage="name",
        progress="float", converged="flag", drift="float",
    ),
    "dictionary": _kind(
        "ushapelet.kernels.results:Dictionary",
        method="name", kernels="array[]", scales="floats", threshold="float", background="floats",
        split="flag", time="time?",
    ),
    # Studies
    "study_run": _kind(f"{_APP}.project.contents:StudyRun", settings="settings", result="study"),
    "study": _kind(
        "ushapelet.evaluation.results:StudyResult",
        study="name", question="text", settings="settings", finding="text", notes="text[]",
        tables="{name: table}", arrays="{text: array}", progress="float", stage="text",
    ),
}
# fmt: on
