"""Correct photos and videos: single files, or whole folders."""

import argparse
from pathlib import Path

import auie_jax
from auie_jax import runtime
from auie_jax.commands import options
from auie_jax.errors import UserError
from auie_jax.media.video.encoding import PRESETS, Encoding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="SRC", help="files or folders")
    add("-o", "--out", required=True, type=Path, help="a folder, or a file name for one file")
    options.add_model(parser)
    add("--overwrite", action="store_true", help="replace existing outputs, but never an original")
    options.add_controls(parser)

    add = parser.add_argument_group("photos").add_argument
    add("--quality", type=int, default=95, metavar="Q", help="for lossy formats (default: 95)")
    add("--consistent", action="store_true", help="one correction for all, as a mosaic needs")
    add("--compare", action="store_true", help="write before and after side by side")

    add = parser.add_argument_group("video").add_argument
    add("--encoder", default="", help="an FFmpeg encoder (default: one that suits the container)")
    add("--crf", type=int, default=Encoding.crf, help="lower is better (default: %(default)s)")
    add("--preset", choices=PRESETS, default=Encoding.preset, help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    encoding = Encoding(args.encoder, args.crf, args.preset)
    encoding.check()
    if not 1 <= args.quality <= 100:
        raise UserError("--quality must be from 1 to 100")
    options.checked_look(args)
    from auie_jax.batch import planning
    from auie_jax.batch.ledger import Ledger

    runtime.prepare()
    ledger = Ledger()
    plan = planning.make_plan(args.sources, args.out, ledger)

    from auie_jax.batch import workers
    from auie_jax.batch.settings import Settings

    settings = Settings(args.quality, args.compare, args.consistent, encoding, args.overwrite)
    enhancer = auie_jax.load(args.model, **options.controls_of(args))
    tally = workers.run(workers.Batch(plan, settings, ledger), enhancer)
    print(*tally.lines(), sep="\n")
    return int(bool(tally.failures))
