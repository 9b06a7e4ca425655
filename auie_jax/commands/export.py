"""Write a model as one ONNX file, for programs without JAX."""

import argparse
from pathlib import Path

import auie_jax
from auie_jax import runtime
from auie_jax.commands import options
from auie_jax.enhance import catalogue
from auie_jax.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("-o", "--out", required=True, type=Path, metavar="FILE.onnx")


def run(args: argparse.Namespace) -> int:
    look = catalogue.look_of(args.model)
    source = None if look.cell else catalogue.weights_path(look.model)
    if args.out.suffix.lower() != ".onnx" or args.out.is_dir():
        raise UserError(f"-o takes a file name that ends in .onnx, not {args.out}")
    runtime.prepare()
    from auie_jax.enhance import export
    from auie_jax.models import weights

    if source and weights.load(source).architecture.head != "transform":
        raise UserError(
            "only models with the transform head export: ONNX has no operator for the "
            "least-squares fit that takes an image-head model to other sizes"
        )
    difference = export.export(auie_jax.load(args.model), args.out)
    print(f"Wrote {args.out}. It differs from JAX by at most {difference}/255.")
    return 0
