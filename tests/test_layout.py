"""What import-linter's layers leave unsaid about the source."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import punt_gui

PACKAGE, TESTS = Path(punt_gui.__file__).parent, Path(__file__).parent


@pytest.fixture(scope="module")
def modules():
    return {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
        for path in PACKAGE.rglob("*.py")
    }


def imported_by(module):
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_no_modules_import_each_other_even_lazily_or_for_types(modules):
    graph = {name: set(imported_by(module)) & modules.keys() for name, module in modules.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules)


def test_no_two_classes_share_a_name(modules):
    names = Counter(node.name for module in modules.values() for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_each_folder_of_tests_is_one_of_the_source():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    assert [folder for folder in folders if not (PACKAGE / folder).is_dir()] == []
