"""`punt fetch`: a release of a public database."""

import argparse
from pathlib import Path

from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.importing.fetching.fetch import PARTS, address_of, fetch
from punt_gui.importing.fetching.sites import SITES, public_release


def add_arguments(parser: argparse.ArgumentParser) -> None:
    releases = ", ".join(f"{site.title} {site.default_release}" for site in SITES.values())
    subsets = "; ".join(f"{site.title} {', '.join(map(str, site.identities))}" for site in SITES.values())
    parser.epilog = "After an interruption, run it again: it goes on where it stopped."
    parser.add_argument("database", metavar="|".join(SITES), help="the database")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="default: one such as scope-2.08")
    parser.add_argument("--release", metavar="NUMBER", help=f"default: {releases}")
    parser.add_argument(
        "--identity", type=int, metavar="PERCENT", help=f"the subset: {subsets} (default: the lowest of them)"
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="just this; may be repeated")
    parser.add_argument(
        "--mirror", metavar="ADDRESS", help="or a folder, in place of the makers' site (default: $PUNT_MIRROR)"
    )
    parser.add_argument("--list", action="store_true", help="print the files' addresses, and download nothing")


def run(args: argparse.Namespace) -> None:
    chosen, parts = public_release(args.database, args.release, args.identity), args.only or PARTS
    address = address_of(chosen, args.mirror)
    if args.list:
        print(*dict.fromkeys(f"{address}/{getattr(chosen.files, part).path}" for part in parts), sep="\n")
        return
    note(f"fetching {chosen.title} from {address}")
    with terminal_progress() as progress:
        fetched = fetch(
            args.database,
            args.output,
            release=args.release,
            identity=args.identity,
            only=parts,
            mirror=args.mirror,
            progress=progress,
        )
    for path in fetched.files:
        print(f"{path} ({path.stat().st_size / 1e6:,.1f} MB)")
    print(f"Please credit {fetched.credit}.")
    if fetched.build_command:
        print(f"To build a study:\n  {fetched.build_command}")
