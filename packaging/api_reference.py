"""Writes docs/api.md from the public names' signatures and docstrings. `make api` runs it."""

import ast
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from punt_gui import _HOMES_BY_TOPIC

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "api.md"
INTRODUCTION = """# API reference

Every name here is in the package `punt_gui`, which has type annotations. [Commands and Python](commands.md#python) has
examples, and the [glossary](glossary.md) explains the terms. `make api` writes this page from the docstrings.
"""
_SECTION = re.compile(r"^(\w+)\n-{4,}\n", re.MULTILINE)
_WIDTH = 116
Definition = ast.FunctionDef | ast.ClassDef


def definition_of(name: str, home: str) -> Definition:
    source = (ROOT / "punt_gui" / f"{home.replace('.', '/')}.py").read_text("utf-8")
    return next(each for each in ast.parse(source).body if isinstance(each, Definition) and each.name == name)


def parameters_of(definition: Definition) -> list[str]:
    """Each as it is written in a call, with its default."""
    if isinstance(definition, ast.ClassDef):
        methods = {each.name: each for each in definition.body if isinstance(each, ast.FunctionDef)}
        if "__init__" in methods:
            return parameters_of(methods["__init__"])
        return []
    arguments = definition.args
    positional = [each for each in arguments.args if each.arg not in ("self", "cls")]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    written = list(map(_written, positional, defaults))
    if arguments.kwonlyargs:
        written += ["*", *map(_written, arguments.kwonlyargs, arguments.kw_defaults)]
    return written + ([f"**{arguments.kwarg.arg}"] if arguments.kwarg else [])


def _written(argument: ast.arg, default: ast.expr | None) -> str:
    if default is None:
        return argument.arg
    return f"{argument.arg}={ast.unparse(default) if isinstance(default, ast.Constant | ast.Tuple) else '...'}"


def _entries(section: str) -> Iterator[str]:
    """A list item for each `name : type` of a section, with the indented lines under it."""
    for entry in re.split(r"\n(?=\S)", section.strip()):
        head, *lines = entry.splitlines()
        names, _, kind = head.partition(" : ")
        item = ", ".join(f"`{name}`" for name in names.split(", ")) + (f" ({kind})" if kind else "")
        yield f"- {item}: {' '.join(map(str.strip, lines))}" if lines else f"- {item}"


def _described(definition: Definition) -> Iterator[str]:
    yield f"### {definition.name}"
    if parameters := parameters_of(definition):
        call = f"{definition.name}({', '.join(parameters)})"
        yield textwrap.fill(call, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False)
    summary, *sections = _SECTION.split(ast.get_docstring(definition) or "")
    yield summary.strip()
    for title, section in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        yield "\n".join(_entries(section))


def reference() -> str:
    parts = [INTRODUCTION.strip()]
    for topic, homes in _HOMES_BY_TOPIC.items():
        parts.append(f"## {topic}")
        for name, home in homes.items():
            parts += _described(definition_of(name, home))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
