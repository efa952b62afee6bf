"""`punt apply`"""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_input_arguments, add_run_arguments, open_runner
from punt_gui.cli.score_inputs import add_score_inputs, add_score_options, score_files, score_options
from punt_gui.cli.terminal import note
from punt_gui.formats.embeddings import embedding_files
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
    add_score_inputs(parser, "the queries' vectors, for a study that was imported from embeddings")
    parser.add_argument(
        "--queries",
        type=Path,
        metavar="FILE",
        help="the ids to answer, as a list, a table or FASTA, so that those with no hit are listed too",
    )
    parser.add_argument(
        "--study", metavar="X.punt", help="for --sequences, --structures, --embeddings or a fused policy"
    )
    parser.add_argument(
        "--fixed-cutoffs",
        action="store_true",
        help="answer whatever passes the policy's cutoffs, even if this batch then misses the target",
    )
    add_input_arguments(parser)
    add_run_arguments(parser)
    add_score_options(parser)


def run(args: argparse.Namespace) -> None:
    inputs = {name: getattr(args, name) for name in ("queries", "sequences", "structures", "profile_db")}
    files, options = score_files(args), score_options(args)
    sides = [path for name, file in files.items() for path in side_files(file, options[name])]
    sides += embedding_files(args.embeddings, args.embedding_ids)
    check_output(args.output, FileKind.ANSWERS, args.policy, args.study, *inputs.values(), *files.values(), *sides)
    policy = load_policy(args.policy)
    with open_runner(args) as runner:
        study = load_study(args.study, runner.progress) if args.study else None
        if study:
            _note_later_corrections(policy, study, locate_study(args.study))
        answers = apply_policy(
            policy,
            scorers=files,
            embeddings=args.embeddings,
            embedding_ids=args.embedding_ids,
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
