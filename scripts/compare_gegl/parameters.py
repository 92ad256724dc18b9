"""Compares what kiln and GEGL declare of the ops that both have."""

from math import inf, isclose
from typing import Any, Iterator, NamedTuple

from .engines import Gegl

# By "op parameter", or by the parameter alone for every op.
KNOWN = {
    "metadata": "no graph file can set it",
    "pointer": "no graph file can set it",
    "clone ref": "the readers of graph files take it as a connection",
    "crop width": "a negative size is an error",
    "crop height": "a negative size is an error",
    "svg-load width": "only -1 stands for the drawing's own size",
    "svg-load height": "only -1 stands for the drawing's own size",
    "raw-load color-space": "GEGL gives the camera's own colours, although it declares sRGB",
    "raw-load image-num": "a negative number is an error",
    "layer scale": "it has the range of scale-ratio, which does the scaling",
    "dropshadow radius": "it has the range of gaussian-blur",
    "high-pass std-dev": "it has the range of gaussian-blur",
    "image-compare wrong-pixels": "it is one of the node's values",
    "image-compare max-diff": "it is one of the node's values",
    "image-compare avg-diff-wrong": "it is one of the node's values",
    "image-compare avg-diff-total": "it is one of the node's values",
    "lens-blur radius": "it has the range of gaussian-blur",
    "cache cache": "no graph file can set it",
    "gegl string": "GEGL's default is only comments",
    "gegl error": "it is an output, and kiln stops at a mistake",
}


class Finding(NamedTuple):
    verdict: str
    message: str


def nickname(choice: Any) -> str:
    return str(choice.value_nick).lower().replace(" ", "-")


def same_default(gegl: Gegl, ours: dict[str, Any], theirs: Any) -> bool:
    default = ours["default"]
    if default is None:
        return not theirs
    if isinstance(theirs, gegl.library.Color):
        pairs = zip(gegl.library.Color.new(default).get_rgba(), theirs.get_rgba())
        return all(isclose(a, b, abs_tol=1e-6) for a, b in pairs)
    if hasattr(theirs, "value_nick"):
        return bool(default == nickname(theirs))
    if isinstance(theirs, (bool, str)):
        return str(default).lower() == str(theirs).lower()
    if isinstance(theirs, (int, float)):
        return isclose(float(default), theirs)
    # A curve, a path or a format has no value to read. The cases compare what it does.
    return True


def faults_of(gegl: Gegl, ours: dict[str, Any], declared: Any, default: Any) -> Iterator[str]:
    if not same_default(gegl, ours, default):
        yield f"the default is {ours['default']!r} against {default!r}"
    low, high = -inf if ours["min"] is None else ours["min"], inf if ours["max"] is None else ours["max"]
    if hasattr(declared, "minimum") and (low > declared.minimum or high < declared.maximum):
        yield f"the range is {low} to {high} against {declared.minimum} to {declared.maximum}"
    if hasattr(default, "value_nick"):
        for choice in map(nickname, declared.enum_class.__enum_values__.values()):
            if choice not in ours["choices"]:
                yield f"there is no choice '{choice}'"


def compare_op(gegl: Gegl, ours: dict[str, Any], name: str) -> Iterator[Finding]:
    owner = gegl.library.Node()
    node = owner.create_child(name)
    params = {param["name"]: param for param in ours["params"]}
    for declared in gegl.library.Operation.list_properties(name):
        param = declared.name.lower()
        faults = ["kiln lacks it"]
        if param in params:
            faults = list(faults_of(gegl, params[param], declared, node.get_property(declared.name)))
        known = KNOWN.get(f"{ours['name']} {param}", KNOWN.get(param))
        verdict = "same" if not faults else "known" if known else "failed"
        if faults and known:
            faults.append(known)
        yield Finding(verdict, f"{name} {param}\n       {'; '.join(faults)}".rstrip())


def compare_parameters(gegl: Gegl, ops: list[dict[str, Any]]) -> Iterator[Finding]:
    """One for each of GEGL's parameters: kiln's must have its name and default, and take all of its values."""
    theirs = {name.partition(":")[2]: name for name in gegl.library.list_operations()}
    for op in ops:
        for name in [op["name"], *op["aliases"]]:
            if name in theirs:
                yield from compare_op(gegl, op, theirs[name])
