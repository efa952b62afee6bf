"""`punt apply`"""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_input_arguments, add_run_arguments, open_runner
from punt_gui.cli.import_ import add_score_options, score_options
from punt_gui.cli.terminal import note
from punt_gui.formats.options import SLOTS
from punt_gui.formats.scores.side_files import side_files
from punt_gui.predicting.apply import apply_policy
from punt_gui.study.policy import Policy
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.store.policy_file import load_policy
from punt_gui.study.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("policy", type=Path, metavar="POLICY.json")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.tsv")
    parser.add_argument("--nn", type=Path, metavar="FILE", help="the queries' hits to the references")
    parser.add_argument("--svm", type=Path, metavar="FILE", help="the queries' scores for each class")
    parser.add_argument(
        "--queries",
        type=Path,
        metavar="FILE",
        help="the ids to answer, as a list, a table or FASTA, so that those with no hit are listed too",
    )
    parser.add_argument("--study", metavar="X.punt", help="for --sequences, --structures or a fused policy")
    parser.add_argument(
        "--fixed-cutoffs",
        action="store_true",
        help="answer whatever passes the policy's cutoffs, even if this batch then misses the target",
    )
    add_input_arguments(parser)
    add_run_arguments(parser)
    for slot in SLOTS:
        add_score_options(parser, slot)


def run(args: argparse.Namespace) -> None:
    inputs = {name: getattr(args, name) for name in ("nn", "svm", "queries", "sequences", "structures", "profile_db")}
    options = {slot: score_options(args, slot) for slot in SLOTS}
    sides = [path for slot in options for path in side_files(inputs[slot], options[slot])]
    check_output(args.output, FileKind.ANSWERS, args.policy, args.study, *inputs.values(), *sides)
    policy = load_policy(args.policy)
    with open_runner(args) as runner:
        study = load_study(args.study, runner.progress) if args.study else None
        if study:
            _note_later_corrections(policy, study, locate_study(args.study))
        answers = apply_policy(
            policy,
            study=study,
            options=options,
            fixed_cutoffs=args.fixed_cutoffs,
            runner=runner,
            progress=runner.progress,
            note=note,
            **inputs,
        )
        answers.save(args.output)
    note(str(answers))


def _note_later_corrections(policy: Policy, study: Study, path: Path) -> None:
    """A policy's cutoffs hold for the references that it has, so the notes do not change its answers."""
    notes = NotesFile(study, path)
    corrections = study.labels.changed_references(notes.load().corrections)
    if later := [domain for domain, name in corrections.items() if policy.references.get(domain, name) != name]:
        note(f"the policy lacks {len(later):,} corrections of references in {notes.path}; tune again to use them")
