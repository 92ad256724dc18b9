"""Reads examples.ini, and pairs each example with its op's entry in the registry."""

import shlex
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("examples.ini")

# As `kiln ops --json` gives it.
Op = dict[str, Any]


class Mistake(Exception):
    pass


@dataclass(frozen=True)
class Example:
    op: Op
    # Empty when the chain starts with a source.
    input: str
    chain: str

    @property
    def name(self) -> str:
        return str(self.op["name"])

    @property
    def slug(self) -> str:
        """The name as it stands in a file's name, where some systems allow no colon."""
        return self.name.replace(":", "-")

    @property
    def saves(self) -> bool:
        return any(word.endswith("save") or word == "measure" for word in self.chain.split())

    @property
    def command(self) -> str:
        return " ".join(filter(None, ["kiln", self.input, "" if self.saves else "-o out.png", "--", self.chain]))

    @property
    def files_read(self) -> list[str]:
        """Those that hold images."""
        named = [word.partition("=")[2] for word in shlex.split(self.chain)
                 if word.startswith(("path=", "src=")) and not word.endswith(".cube")]
        return list(filter(None, [self.input, *([] if self.saves else named)]))


@dataclass(frozen=True)
class Family:
    title: str
    examples: list[Example]

    @property
    def page(self) -> str:
        return self.title.split()[0].strip(",").lower() + ".md"


def read_families(registry: list[Op]) -> list[Family]:
    sections = ConfigParser(interpolation=None, delimiters=["="])
    sections.read(FILE)
    unlisted = {op["name"]: op for op in registry}

    def example(name: str, arguments: str) -> Example:
        if name not in unlisted:
            raise Mistake(f"{FILE} has an example of '{name}', which is no op or has another")
        file, _, chain = " ".join(arguments.split()).partition("-- ")
        return Example(unlisted.pop(name), file.strip(), chain)

    families = [Family(title, [example(*entry) for entry in sections.items(title)]) for title in sections.sections()]
    if unlisted:
        raise Mistake(f"add an example of {', '.join(unlisted)} to {FILE}")
    return families
