"""Write a model as one ONNX file, for programs without JAX."""

import argparse
from pathlib import Path

import auie_jax
from auie_jax import runtime
from auie_jax.enhance import catalogue
from auie_jax.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=auie_jax.DEFAULT_MODEL,
        metavar="M",
        help="a shipped model, a training workdir or a weights file (default: %(default)s)",
    )
    parser.add_argument("-o", "--out", required=True, type=Path, metavar="FILE.onnx")


def run(args: argparse.Namespace) -> int:
    source = catalogue.weights_path(args.model)
    if args.out.suffix.lower() != ".onnx" or args.out.is_dir():
        raise UserError(f"-o takes a file name that ends in .onnx, not {args.out}")
    runtime.prepare()
    from auie_jax.enhance import export
    from auie_jax.models import weights

    difference = export.export(weights.load(source), args.out)
    print(f"Wrote {args.out}. It differs from JAX by at most {difference}/255.")
    return 0
