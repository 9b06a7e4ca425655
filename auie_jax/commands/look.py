"""Save a correction as a look to use again, or as a LUT for a video editor."""

import argparse
import os
import sys
from pathlib import Path

import auie_jax
from auie_jax import baselines, files, runtime
from auie_jax.commands import options
from auie_jax.enhance import catalogue, look_file
from auie_jax.enhance.look_file import Look
from auie_jax.errors import UserError

_LUT = ".cube"


def _place(text: str) -> tuple[int, int]:
    try:
        column, row = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected X,Y in pixels, not {text!r}") from None
    return column, row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", type=Path, metavar="SRC", help="without any, the controls are saved")
    add("-o", "--out", required=True, type=Path, metavar="FILE", help="a .json look or a .cube LUT")
    options.add_model(parser)
    add("--at", type=float, metavar="SECONDS", help="use one frame of a clip")
    add("--overwrite", action="store_true", help="replace an existing look")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--chart", action="store_true", help="fit the look to a 24-patch ColorChecker")
    add("--grey", type=_place, metavar="X,Y", help="make this spot neutral; pixels from top left")
    options.add_controls(parser)


def _paths(args: argparse.Namespace) -> list[Path]:
    from auie_jax.batch import planning
    from auie_jax.media import formats

    jobs = planning.media_in(args.sources)
    is_clip = formats.is_video(jobs[0].format)
    if args.at is not None and not (len(jobs) == 1 and is_clip and 0 <= args.at < float("inf")):
        raise UserError("--at takes a time from 0, and one clip")
    if args.grey and (len(jobs) > 1 or (is_clip and args.at is None)):
        raise UserError("--grey takes one photo, or one clip with --at")
    return [job.source for job in jobs]


def _portable(look: Look, folder: Path) -> Look:
    """A look names a weights file or a workdir by its way from the look's own folder."""
    if look.cell is not None or look.model in (*catalogue.SHIPPED, *baselines.METHODS):
        return look
    path, folder = Path(look.model).expanduser().resolve(), folder.resolve()
    same_drive = path.anchor == folder.anchor
    way = f"./{Path(os.path.relpath(path, folder)).as_posix()}" if same_drive else str(path)
    return look._replace(model=way)


def _frozen(args: argparse.Namespace, paths: list[Path]) -> tuple[bytes, str]:
    from auie_jax import grids
    from auie_jax.batch import freezing
    from auie_jax.enhance import looks

    enhancer = auie_jax.load(args.model, **options.controls_of(args))
    if paths:
        request = freezing.Request(args.at, args.chart, args.grey)
        cell, count, problems = freezing.freeze(enhancer, paths, request)
        print(*problems, sep="\n", end="\n" * bool(problems), file=sys.stderr)
        origin = f"from {count} picture{'s' * (count > 1)}{' with a chart' * args.chart}"
    else:
        cell, origin = looks.of_map(enhancer), f"from {args.model}"
    if args.out.suffix.lower() == _LUT:
        return looks.cube(cell), origin
    return look_file.encode(Look(cell[:, : grids.DETAIL].tolist())), origin


def run(args: argparse.Namespace) -> int:
    look, suffix = options.checked_look(args), args.out.suffix.lower()
    if suffix not in (look_file.SUFFIX, _LUT) or args.out.is_dir():
        raise UserError(f"-o takes a file name that ends in .json or .cube, not {args.out}")
    if args.out.exists() and not args.overwrite:
        raise UserError(f"{args.out} exists. --overwrite replaces it")
    if not args.sources and (args.chart or args.grey or args.at is not None):
        raise UserError("--chart, --grey and --at need a photo or a clip")
    if not args.sources and look.cell is None:
        if suffix == _LUT:
            raise UserError(
                "a LUT can't adapt to each picture. Name a photo or a clip to fit it to"
            )
        content, origin = look_file.encode(_portable(look, args.out.parent)), f"over {look.model}"
    else:
        if not args.sources and look.controls.water:
            raise UserError("--water needs a photo or a clip, to tell which colours are water")
        runtime.prepare()
        content, origin = _frozen(args, _paths(args) if args.sources else [])
    files.write(args.out, content)
    print(f"Wrote {args.out}, {origin}.")
    return 0
