"""Writes Lucerna's results in other programs' formats."""

import argparse
import sys
from pathlib import Path

from . import Error, InputError, Table, open_map, write_optical_map, write_photon_library, write_trees


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m lucerna", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    library = commands.add_parser("larsoft", help="a light map as LArSoft's photon library")
    library.add_argument("--channels", type=Path, help="a CSV table of channel, x, y and z, in cm")
    commands.add_parser("lh5", help="a light map as reboost's optical map")
    tree = commands.add_parser("tree", help="arrays of a run as ROOT trees")
    tree.add_argument("--arrays", default="hit", help="with commas between, such as hit,digit")
    for command in commands.choices.values():
        command.add_argument("file", type=Path)
        command.add_argument("--out", type=Path, required=True)
        command.add_argument("--overwrite", action="store_true")
    return parser


def main() -> int:
    """Returns the exit status, which is as the program's."""
    options = _parser().parse_args()
    try:
        if options.out.exists() and options.out.samefile(options.file):
            raise InputError(f"{options.out}: this file is an input, and would be lost; choose another name")
        if options.command == "tree":
            write_trees(options.file, options.out, options.arrays.split(","), options.overwrite)
        elif options.command == "lh5":
            write_optical_map(open_map(options.file), options.out, overwrite=options.overwrite)
        else:
            channels = options.channels and Table.from_csv(options.channels.read_text(encoding="utf-8-sig"))
            print(write_photon_library(open_map(options.file), options.out, channels, options.overwrite), end="")
    except (Error, OSError) as error:
        print(f"lucerna: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    print(f"Wrote {options.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
