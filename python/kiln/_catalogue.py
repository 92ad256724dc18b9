"""The ops of this process."""

import os
from dataclasses import dataclass, field

from . import _core


@dataclass(frozen=True)
class Op:
    """What an op does, a sentence for each parameter with its choices and default, and one for each input."""

    summary: str
    params: dict[str, str]
    inputs: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"  {name}: {doc}" for name, doc in (self.inputs | self.params).items())])


def ops() -> dict[str, Op]:
    """Every op by name, as in `print(kiln.ops()["gaussian-blur"])`."""
    return {
        name: Op(
            summary,
            {param.replace("-", "_"): _sentence(*facts) for param, *facts in params},
            {input.replace("-", "_"): doc + " Optional." * is_optional for input, is_optional, doc in inputs},
        )
        for name, summary, params, inputs in _core.catalogue()
    }


def _sentence(initial: str, choices: str, doc: str) -> str:
    return doc + (f" One of: {', '.join(choices.split())}." if choices else "") + (initial and f" Default: {initial}.")


def load_plugin(file: str | os.PathLike[str]) -> None:
    """Adds a plugin's ops and file formats. Those in the folders of KILN_PLUGIN_PATH are loaded on import."""
    _core.load_plugin(os.fsencode(file))
