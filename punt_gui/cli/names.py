"""`punt names`: the names behind a study's or a policy's class codes."""

import argparse
from pathlib import Path

from punt_gui.cli.terminal import terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.importing.class_names import name_policy_classes, name_study_file, names_summary
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.store.bundled import is_bundled, load_study, locate_study
from punt_gui.study.store.file_kinds import FileKind, head_of, kind_of
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.policy_file import load_policy, save_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="STUDY", help="a .punt file, the name of a bundled study, or a policy")
    parser.add_argument(
        "names",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="SCOPe's dir.des, SCOP2's scop-des, CATH's names file, ECOD's list, or a table of classes and names; "
        "without it, the classes are listed with their lineages and names",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: the study or the policy itself")


def run(args: argparse.Namespace) -> None:
    path = locate_study(args.target)
    policy = load_policy(path) if _holds_a_policy(path) else None
    if args.names is None:
        if args.output:
            raise PuntError("-o is for a study with new names: give the file that has them")
        source = policy or load_study(path)
        _print_classes(source.tree, list(source.classes))
        return
    if args.output is None and is_bundled(path):
        raise PuntError(f"{args.target}: a bundled study is never changed; name a copy with -o")
    output = args.output or path
    with terminal_progress() as progress:
        if policy:
            check_output(output, FileKind.POLICY, args.names)
            policy = name_policy_classes(policy, args.names, progress)
            save_policy(policy, output)
        named = policy or name_study_file(path, args.names, output, progress)
    print(f"{names_summary(named.tree, list(named.classes))}\nWrote {output}")


def _holds_a_policy(path: Path) -> bool:
    try:
        return kind_of(head_of(path)) is FileKind.POLICY
    except OSError:
        return False  # Reading it as a study then says what is wrong.


def _print_classes(tree: ClassTree, classes: list[str]) -> None:
    print("class\tname\tlineage")
    for code in classes:
        print(code, tree.name(code), " > ".join(map(tree.label, tree.lineage(code)[:-1])), sep="\t")
