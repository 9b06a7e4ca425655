"""Packs a config's pairs for `python -m experiments.gpu`. It needs the full install."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from auie_jax import runtime, subsets
from auie_jax.commands.train import resolve_config
from auie_jax.errors import UserError


def _pack(name: str, overrides: list[str], path: Path) -> None:
    from auie_jax.data.corpus import load_corpus
    from auie_jax.models import vgg
    from auie_jax.training import checks, validation
    from auie_jax.training.run import load_teacher
    from experiments.gpu.bundle import Bundle

    checks.check(config := resolve_config(name, overrides))
    if config.generator.head != "image" or config.init_from or config.loss.cheap_fraction:
        raise UserError("it trains the `image` head from scratch, with the same losses throughout")
    if path.exists():
        raise UserError(f"{path} exists already")
    corpus = load_corpus(config.data, load_teacher)
    if not corpus.validation:
        raise UserError("the config holds out no validation pairs")
    held = subsets.spaced(corpus.validation[0], validation.MOST_PAIRS)
    train, validating = (np.array([*map(corpus.read, items)]) for items in (corpus.epoch, held))
    layers = vgg.load(config.loss.vgg_path) if config.loss.weights.vgg else {}
    Bundle(config.to_dict(), train, validating, corpus.fingerprints, layers, {}).save(path)
    print(f"Wrote {path}: {len(train)} pairs to train on, and {len(validating)} to validate.")


def main(argv: Sequence[str] | None = None) -> int:
    epilog = "Settings change as for training, with --config.FIELD=VALUE."
    parser = argparse.ArgumentParser(
        f"python -m {__spec__.name}", description=__doc__, epilog=epilog
    )
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="JOB.npz")
    parser.add_argument("--config", default="paper")
    args, overrides = parser.parse_known_args(argv)
    runtime.prepare()
    try:
        _pack(args.config, overrides, args.out)
    except (UserError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
