"""A graph as immutable Python values, which can be shared, pickled and rewritten. The library's is built per render."""

from __future__ import annotations

import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._core import Error
from ._layout import Layout

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Source:
    """A NumPy array or, if `is_lazy`, a Dask array. In a Dask task that is None, and parts of it are given instead."""

    array: Any
    layout: Layout
    is_lazy: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    op: str
    # As text, which the library has checked and reads back exactly.
    settings: Mapping[str, str]
    # By name. The main one is under "input", whatever the op calls it.
    inputs: Mapping[str, Step] = field(default_factory=dict)
    source: Source | None = None

    @property
    def input(self) -> Step | None:
        return self.inputs.get("input")

    def reading(self, input: Step) -> Step:
        """The same with another main input."""
        return replace(self, inputs={**self.inputs, "input": input})

    @property
    def saves(self) -> bool:
        return self.source is None and _core.saves(self.op)

    def __reduce__(self) -> tuple[Any, ...]:
        """As a list, since pickle would recurse along a chain."""
        return _unpickled, (as_rows(self),)


# A step's op, its settings, the number of the row of each input, and its source.
Row = tuple[str, Mapping[str, str], dict[str, int], Source | None]


def as_rows(end: Step) -> list[Row]:
    """A step and all that it depends on, each after its inputs."""
    numbers = {step: number for number, step in enumerate(inputs_first([end]))}
    return [(step.op, step.settings, _looked_up(step.inputs, numbers), step.source) for step in numbers]


def _unpickled(rows: list[Row]) -> Step:
    steps: dict[int, Step] = {}
    for op, settings, inputs, source in rows:
        steps[len(steps)] = Step(op, settings, _looked_up(inputs, steps), source)
    return steps[len(steps) - 1]


def _looked_up(inputs: Mapping[str, _Key], table: Mapping[_Key, _Value]) -> dict[str, _Value]:
    return {name: table[key] for name, key in inputs.items()}


def source_step(source: Source) -> Step:
    return Step("source", {}, source=source)


def _after_inputs(ends: Iterable[_Key], inputs_of: Callable[[_Key], Iterable[_Key]]) -> list[_Key]:
    done: dict[_Key, None] = {}
    entered = set()
    stack = [(end, False) for end in ends]
    while stack:
        node, has_inputs = stack.pop()
        if has_inputs:
            done[node] = None
        elif node not in done:
            if node in entered:
                raise Error("the graph has a cycle: a node depends on its own output")
            entered.add(node)
            stack += [(node, True), *((input, False) for input in inputs_of(node))]
    return list(done)


def inputs_first(ends: Iterable[Step]) -> list[Step]:
    """All that some steps depend on, each after its inputs."""
    return _after_inputs(ends, lambda step: step.inputs.values())


def chain_start(step: Step) -> Step:
    while step.input is not None:
        step = step.input
    return step


def lazy_sources(end: Step) -> list[Source]:
    return list({step.source: None for step in inputs_first([end]) if step.source and step.source.is_lazy})


def rewritten(ends: Sequence[Step], rewrite: Callable[[Step, Step], Step]) -> list[Step]:
    """`rewrite` is given each step, and a copy of it whose inputs are rewritten already."""
    new: dict[Step, Step] = {}
    for step in inputs_first(ends):
        new[step] = rewrite(step, replace(step, inputs=_looked_up(step.inputs, new)))
    return [new[end] for end in ends]


def native_setting(name: str, value: object) -> tuple[str, float | bytes | list[float]]:
    if isinstance(value, (str, bytes, os.PathLike)):
        text = os.fsencode(value)
        if b"\0" in text:
            raise Error(f"{name}: text cannot hold a NUL character")
        return name, text
    if isinstance(value, (numbers.Real, np.bool_)):
        return name, float(value)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} takes a number, text, a path or a list of numbers, not {type(value).__name__}")
    return name, array.astype(float).ravel().tolist()


def _anchored(location: str) -> str:
    """A graph may run later, or on another machine, from another working folder."""
    is_name = location not in ("", "-") and not re.match(r"(?i)data:|file:|[a-z][a-z0-9+.-]*://", location)
    return os.path.join(os.getcwd(), location) if is_name else location


def _step_like(node: _core.Node, inputs: Mapping[str, Step]) -> Step:
    settings = {name: _anchored(text) if is_path else text for name, text, is_path in node.settings()}
    return Step(node.op(), settings, inputs)


def checked_step(op: str, params: Mapping[str, object], inputs: Mapping[str, Step]) -> Step:
    """Raises at once if the op, a parameter or a connection is wrong. A parameter that is None is left unset."""
    graph = _core.Graph()
    node = graph.add(op, [native_setting(name, value) for name, value in params.items() if value is not None])
    for name in inputs:
        node.connect(name, graph.add("nop", []))
    return _step_like(node, inputs)


def read_graph(graph: str | os.PathLike[str], overrides: Mapping[str, object]) -> list[Step]:
    """The result of a graph's text or file, and then its save nodes."""
    native = _core.Graph()
    if isinstance(graph, str) and graph.lstrip("\ufeff \t\r\n").startswith("<"):
        result = native.read(graph.encode())
    else:
        result = native.read_file(os.fsencode(graph))
    for target, value in overrides.items():
        node_id, _, name = target.rpartition(".")
        if not node_id:
            raise Error(f"an override is named ID.PARAM, not {target!r}")
        native.set(node_id.strip(), native_setting(name, value))

    entries, ends = native.listing(result)
    steps: dict[int, Step] = {}
    for number in _after_inputs(ends, lambda number: entries[number][1].values()):
        node, inputs = entries[number]
        steps[number] = _step_like(node, _looked_up(inputs, steps))
    return [steps[end] for end in ends]


def input_of(ends: Sequence[Step]) -> Step:
    """The step with the id `input`, or else the loader that ends the main chain."""
    for step in reversed(inputs_first(ends)):
        if step.settings.get("id") == "input":
            return step
    start = chain_start(ends[0])
    if not start.op.endswith("load"):
        raise Error('the graph has no input to replace: end its main chain with a load node, or give one id="input"')
    return start


def with_input(ends: Sequence[Step], input: Step) -> list[Step]:
    old = input_of(ends)
    return rewritten(ends, lambda step, copy: input if step is old else copy)
