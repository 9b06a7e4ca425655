"""Makes a weights file of what `python -m experiments.gpu` trained. It needs the full install."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from auie_jax import fingerprint
from auie_jax.errors import UserError
from auie_jax.models.architecture import Architecture
from auie_jax.models.weights import Weights
from experiments.gpu import bundle


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("trained", type=Path, metavar="TRAINED.npz")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE.safetensors")
    args = parser.parse_args(argv)
    try:
        trained = bundle.load(args.trained)
        if not trained.generator:
            raise UserError(f"{args.trained} is a job, and holds no trained generator")
        if args.out.exists():
            raise UserError(f"{args.out} exists already")
        architecture = Architecture(**trained.settings["generator"])
        seen = fingerprint.stack(list(trained.fingerprints))
        Weights(architecture, trained.generator, seen).save(args.out)
    except (UserError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
