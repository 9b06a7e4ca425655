"""Score a folder of images, and compare methods on it."""

import argparse
import itertools
from pathlib import Path

from auie_jax import runtime
from auie_jax.commands import options
from auie_jax.enhance import catalogue
from auie_jax.errors import UserError
from auie_jax.evaluation.protocol import METRICS, PRESETS, resolve_protocol


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the degraded images, scored as the method `raw`")
    add("--reference", type=Path, metavar="DIR", help="their references, matched by stem")
    add("--list", type=Path, metavar="FILE", help="score only the images that this file names")
    add(
        "--model",
        action="append",
        default=[],
        metavar="M",
        help=f"{catalogue.HELP}; may be repeated",
    )
    add(
        "--outputs",
        action="append",
        default=[],
        type=options.named_folder,
        metavar="NAME=DIR",
        help="another method's results; may be repeated",
    )
    help = "other tools' scores, with the columns method and file; may be repeated"
    add("--scores", action="append", default=[], type=Path, metavar="FILE", help=help)
    add("--save-outputs", type=Path, metavar="DIR", help="write each method's pictures here")
    add("--size", type=int, metavar="N", help="resize everything to NxN first")
    add("--metrics", default="", metavar="a,b,...", help=f"from {', '.join(METRICS)}")
    add(
        "--protocol",
        choices=PRESETS,
        default="default",
        help="paper: 256x256, with uiqm_matlab and uciqe_hsv",
    )
    add("--styles", type=Path, metavar="CSV", help="columns file and style (default: subfolders)")
    add("--keep-seen", action="store_true", help="also score images that a model trained on")
    add("-o", "--out", type=Path, metavar="OUTDIR", help="default: a new folder, evaluation[-N]")


def _new_folder() -> Path:
    names = itertools.chain(["evaluation"], (f"evaluation-{n}" for n in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def run(args: argparse.Namespace) -> int:
    protocol = resolve_protocol(
        args.protocol,
        size=args.size,
        metrics=args.metrics.lower().replace(",", " ").split(),
        has_references=args.reference is not None,
    )
    for model in args.model:
        catalogue.look_of(model)
    names = ["raw", "reference", *args.model, *(name for name, _ in args.outputs)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"the method name {repeated[0]!r} is taken")
    out = args.out or _new_folder()
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file, and -o takes a folder")

    if (pictures := args.save_outputs) and pictures.exists() and not _is_empty_folder(pictures):
        raise UserError(f"--save-outputs takes a new or empty folder, and {pictures} isn't one")

    runtime.prepare()
    from auie_jax.evaluation import outside, study
    from auie_jax.evaluation.results import FILES, evaluate

    if pictures and len({outside.folder_name(name).casefold() for name in names}) < len(names):
        raise UserError("two methods' names are too alike for --save-outputs to give each a folder")
    for source in filter(None, (args.list, args.styles, *args.scores)):
        if source.resolve() in [(out / name).resolve() for name in FILES]:
            raise UserError(f"the results would overwrite {source}. Choose another -o")
    planned = study.plan(
        args.folder,
        protocol,
        reference=args.reference,
        only=args.list,
        styles=args.styles,
        models={model: model for model in args.model},
        outputs=dict(args.outputs),
        scores=args.scores,
    )
    evaluate(planned, out, keep_seen=args.keep_seen, pictures=pictures)
    print(f"Report: {out / 'report.html'}")
    return 0
