"""Writes the bundled pack: SCOPe 2.08's ids, codes and computed vectors, but no sequence or description.

Usage: python packaging/bundle_pack.py astral40-2.08.fa.gz [--model NAME [--weights FOLDER]] [-o FILE]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from punt_gui import Runner, make_pack, save_pack
from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.predicting.annotating.pack_steps import CODE_BYTES
from punt_gui.predicting.annotating.packing import PACK_MODEL
from punt_gui.scorers.embedding.checkpoint import REVISIONS
from punt_gui.study.store.pack_file import BUNDLED_PACK

TITLE = "SCOPe 2.08, under 40% identity"
MOST_BYTES = 40e6

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fasta", type=Path)
    parser.add_argument("--model", choices=REVISIONS, default=PACK_MODEL, help="users download it by this name")
    parser.add_argument("--weights", metavar="FOLDER", help="a copy of that model, for a machine with no hub")
    parser.add_argument("--code-bytes", type=int, default=CODE_BYTES)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED_PACK)
    args = parser.parse_args()
    args.output.parent.mkdir(exist_ok=True)
    with terminal_progress() as progress, Runner(args.jobs, progress=progress, note=note) as runner:
        model = args.weights or args.model
        pack = make_pack(args.fasta, esm_model=model, title=TITLE, code_bytes=args.code_bytes, runner=runner)
    pack = replace(pack, language_model=pack.language_model._replace(name=args.model))
    save_pack(pack, args.output)
    size = args.output.stat().st_size
    print(f"{pack}\nWrote {args.output}, {size / 1e6:.1f} MB")
    if size > MOST_BYTES:
        raise SystemExit("That is over 40 MB. Give fewer --code-bytes.")
