"""Correct a whole dive by eye, in the browser."""

import argparse
from pathlib import Path

from auie_jax import runtime
from auie_jax.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="or pick one in the page")
    add("--port", type=int, default=0, metavar="N", help="default: any free one")
    add("--no-browser", action="store_true", help="only print the link")


def run(args: argparse.Namespace) -> int:
    if args.folder and not args.folder.is_dir():
        raise UserError(f"{args.folder} isn't a folder")
    if not 0 <= args.port < 2**16:
        raise UserError("--port must be from 0 to 65535")
    runtime.prepare()
    from auie_jax.app import serving

    serving.serve(args.folder, args.port, opens_browser=not args.no_browser)
    return 0
