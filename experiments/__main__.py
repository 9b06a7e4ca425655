"""Runs one of the paper's experiments. It trains what it needs, and resumes what it began."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from auie_jax import runtime
from auie_jax.commands.train import resolve_config
from auie_jax.errors import Failure, UserError

# Experiment -> the module whose function of that name runs it.
EXPERIMENTS = {
    "table1": "comparisons",
    "table2": "comparisons",
    "table3": "comparisons",
    "table4": "ablations",
    "additions": "selection",
    "spectrum": "weaknesses",
    "red_bias": "weaknesses",
}
PUBLIC = ("uieb", "suid", "lsui", "euvp", "ufo120")  # Sets that are found by name under --data.


def main(argv: Sequence[str] | None = None) -> int:
    epilog = "Settings change as for training, with --config.FIELD=VALUE."
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__, epilog=epilog)
    parser.add_argument("names", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--data", type=Path, required=True, help="holds a folder for each set")
    parser.add_argument(
        "--seeds",
        type=int,
        default=3,
        choices=range(2, 21),
        metavar="N",
        help="for the ablations (default: 3)",
    )
    parser.add_argument("--config", default=str(Path(__file__).with_name("reduced.py")))
    parser.add_argument("--out", type=Path, default=Path("runs/experiments"))
    args, overrides = parser.parse_known_args(argv)
    runtime.prepare(training=True)
    runtime.keep_freed_memory()
    try:
        used = resolve_config(args.config, overrides).data.sets.split(",")
        paths = [f"--config.data.{name}.path={args.data / name}" for name in used if name in PUBLIC]
        config = resolve_config(args.config, paths + overrides)
        from experiments.lab import Lab

        lab = Lab(config, args.data, args.out, args.seeds)
        for name in args.names:
            getattr(importlib.import_module(f"experiments.{EXPERIMENTS[name]}"), name)(lab)
    except (UserError, Failure) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
