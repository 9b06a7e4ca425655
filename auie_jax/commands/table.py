"""Merge several evaluations into one LaTeX table."""

import argparse
from pathlib import Path

from auie_jax import errors, files
from auie_jax.commands import options
from auie_jax.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    help = "a data set's title, and the folder that `auie evaluate` wrote for it"
    add("sets", nargs="+", type=options.named_folder, metavar="NAME=DIR", help=help)
    add("--metrics", default="", metavar="a,b,...", help="default: all")
    add("-o", "--out", type=Path, metavar="FILE.tex", help="a new file (default: print it)")


def run(args: argparse.Namespace) -> int:
    if len(dict(args.sets)) < len(args.sets):
        raise UserError("each set needs a title of its own")
    if args.out and args.out.exists():
        raise UserError(f"{args.out} exists, and isn't overwritten")
    from auie_jax.evaluation import merging

    summaries = {title: merging.read(folder) for title, folder in args.sets}
    metrics = [name.strip() for name in args.metrics.lower().split(",") if name.strip()]
    known = {name for summary in summaries.values() for name in summary["protocol"]["metrics"]}
    if missing := [name for name in metrics if name not in known]:
        raise errors.unknown("metric", missing[0], sorted(known))
    text = merging.latex(summaries, metrics)
    if args.out:
        files.write(args.out, text.encode(errors="backslashreplace"))
    print(f"Wrote {args.out}." if args.out else text.rstrip())
    return 0
