"""`punt correct`: corrected labels, kept in the study's notes."""

import argparse
from dataclasses import replace

from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.inspection.corrections import corrections_table
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.notes_file import NotesFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a .punt file, or the name of a bundled study")
    parser.add_argument(
        "changes", nargs="*", metavar="ID=CLASS", help="a test row or a reference, and its class; ID= restores its own"
    )
    parser.epilog = "It then lists all the study's corrections."


def run(args: argparse.Namespace) -> None:
    with terminal_progress() as progress:
        study = load_study(args.study, progress)
    notes = NotesFile(study, locate_study(args.study))
    before = notes.load()
    for remark in notes.take_remarks():
        note(remark)
    changes: dict[str, str] = {}
    for change in args.changes:
        domain, sign, typed = change.rpartition("=")
        if not sign:
            raise PuntError(f"{change}: write ID=CLASS, or ID= to restore a domain's own class")
        if domain in changes:
            raise PuntError(f"{change}: the domain {domain!r} is given twice")
        changes[domain] = study.correction_to(domain, typed, before.corrections)
    corrections = {domain: name for domain, name in {**before.corrections, **changes}.items() if name}
    if corrections != before.corrections:
        notes.save(replace(before, corrections=corrections), before)
        note(f"saved in {notes.path}")
    for name in sorted(set(changes.values()) - {"", *study.classes}):
        note(f"{name} is a new class: the study's own labels do not have it")
    print(corrections_table(study, corrections) if corrections else "No label is corrected.")
