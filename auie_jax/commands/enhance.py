"""Correct photos and videos: single files, or whole folders."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

import auie_jax
from auie_jax import runtime
from auie_jax.commands import options
from auie_jax.errors import UserError
from auie_jax.media.video.encoding import PRESETS, Encoding


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise argparse.ArgumentTypeError(f"expected K/N, with K from 1 to N, not {text!r}")
    return int(found[1]), int(found[2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="SRC", help="files or folders")
    add("-o", "--out", required=True, type=Path, help="a folder, or a file name for one file")
    options.add_model(parser)
    add("--overwrite", action="store_true", help="replace existing outputs, but never an original")
    add("--update", action="store_true", help="replace a file's own earlier output, if it differs")
    add("--edits", type=Path, metavar="FILE", help="each file's own look, as `auie app` saves them")
    add("--json", action="store_true", help="report progress as JSON lines, for programs")
    add("--shard", type=_shard, default=(1, 1), metavar="K/N", help="do the Kth of N equal parts")
    options.add_controls(parser)

    add = parser.add_argument_group("photos").add_argument
    add("--quality", type=int, default=95, metavar="Q", help="for lossy formats (default: 95)")
    add("--consistent", action="store_true", help="one correction for all, as a mosaic needs")
    add("--compare", action="store_true", help="write before and after side by side")

    add = parser.add_argument_group("video").add_argument
    add("--encoder", default="", help="an FFmpeg encoder (default: one that suits the container)")
    add("--crf", type=int, default=Encoding.crf, help="lower is better (default: %(default)s)")
    add("--preset", choices=PRESETS, default=Encoding.preset, help="default: %(default)s")


def _print_event(event: dict[str, Any]) -> None:
    print(json.dumps(event), flush=True)


def run(args: argparse.Namespace) -> int:
    encoding = Encoding(args.encoder, args.crf, args.preset)
    encoding.check()
    if not 1 <= args.quality <= 100:
        raise UserError("--quality must be from 1 to 100")
    options.checked_look(args)
    if args.edits and not args.edits.is_file():
        raise UserError(f"{args.edits}: no such file")
    if args.edits and (args.consistent or len(args.sources) > 1 or args.sources[0].is_file()):
        raise UserError("--edits takes one folder, and doesn't go with --consistent")
    from auie_jax.batch import edits, planning
    from auie_jax.batch.ledger import Ledger

    runtime.prepare()
    ledger = Ledger()
    plan = planning.make_plan(args.sources, args.out, ledger, planning.Shard(*args.shard))
    if args.edits:
        planning.follow(plan, args.sources[0], edits.read(args.edits).edits)

    with runtime.importing():
        from auie_jax.batch import workers
        from auie_jax.batch.settings import Settings

    report = _print_event if args.json else lambda _: None
    settings = Settings(
        args.quality, args.compare, args.consistent, encoding, args.overwrite, args.update, report
    )
    enhancer = auie_jax.load(args.model, **options.controls_of(args))
    tally = workers.run(workers.Batch(plan, settings, ledger), enhancer)
    print(*tally.lines(), sep="\n", file=sys.stderr if args.json else sys.stdout)
    return int(bool(tally.failures))
