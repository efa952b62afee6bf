import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import punt_gui
from punt_gui.formats.options import ScoreKeywords

PACKAGE = Path(punt_gui.__file__).parent
FUNCTIONS = [name for name in punt_gui.__all__ if name[0].islower()]


def test_type_checkers_see_the_names_that_are_loaded_lazily():
    imports = (
        node for node in ast.walk(ast.parse((PACKAGE / "__init__.py").read_text())) if isinstance(node, ast.ImportFrom)
    )
    declared = {alias.asname: node.module for node in imports for alias in node.names if alias.asname}
    del declared["__version__"]
    assert declared == {name: getattr(punt_gui, name).__module__ for name in punt_gui.__all__[1:]}
    assert (PACKAGE / "py.typed").exists()


def test_importing_the_package_loads_no_library():
    code = "import sys, punt_gui; print(sorted({'numpy', 'PySide6', 'polars'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_has_every_parameter_and_no_other(name):
    function = getattr(punt_gui, name)
    section = re.search(r"Parameters\n-+\n(.*?)(\n\n|$)", inspect.getdoc(function), re.DOTALL)[1]
    heads = (line.partition(" : ")[0] for line in section.splitlines() if not line.startswith(" "))
    assert {each.lstrip("*") for head in heads for each in head.split(", ")} == set(
        inspect.signature(function).parameters
    )


def test_the_keywords_are_the_options():
    assert list(ScoreKeywords.__annotations__) == [option.name for option in punt_gui.ScoreOptions.offered()]


def test_a_refusal_names_an_argument_in_python_and_a_flag_on_the_command_line(punt, tmp_path):
    status, _, said = punt("build", "--sequences", "in.fa", "--digits", 2, "-o", tmp_path / "x.punt")
    assert status == 1 and "--digits takes 1 or more, and only with --scores-only" in said
    with pytest.raises(punt_gui.PuntError, match="digits= takes 1 or more, and only with scores_only=True"):
        punt_gui.build_study("in.fa", digits=2)


def test_no_refusal_outside_the_command_line_spells_out_a_flag():
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in ("cli", "gui"):
            refusals = (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Raise))
            texts = (part.value for node in refusals for part in ast.walk(node) if isinstance(part, ast.Constant))
            assert not [text for text in texts if re.search(r"(^|\s)--[a-z]", str(text))], path
