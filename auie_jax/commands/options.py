"""The flags that several commands share."""

import argparse
from pathlib import Path

from auie_jax.enhance import catalogue
from auie_jax.enhance.controls import CONTROLS
from auie_jax.enhance.look_file import Look


def named_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if not (name and folder):
        raise argparse.ArgumentTypeError(f"expected NAME=DIR, not {text!r}")
    return name, Path(folder).expanduser()


def add_model(parser: argparse.ArgumentParser) -> None:
    help = f"{catalogue.HELP} (default: %(default)s)"
    parser.add_argument("--model", default=catalogue.DEFAULT_MODEL, metavar="M", help=help)


def add_controls(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("controls")
    for name, (low, high, neutral, more) in CONTROLS.items():
        help = f"{low} to {high}; higher: {more} (default: {neutral:g})"
        group.add_argument(f"--{name}", type=float, metavar="X", help=help)


def controls_of(args: argparse.Namespace) -> dict[str, float | None]:
    return {name: getattr(args, name) for name in CONTROLS}


def checked_look(args: argparse.Namespace) -> Look:
    """The model with its controls. A wrong one is refused before anything heavy loads."""
    look = catalogue.look_of(args.model)
    return look._replace(controls=look.controls.changed(controls_of(args)))
