"""Times every feature beside its floor or baseline, and prints a Markdown table."""

import argparse
import importlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from auie_jax import errors, runtime

# Benchmark -> the module whose function of that name runs it. `step` is last, because it changes
# how the process allocates memory.
BENCHMARKS = {
    "frames": "python_calls",
    "metrics": "python_calls",
    "start": "commands",
    "photos": "commands",
    "video": "commands",
    "mosaic": "commands",
    "features": "extras",
    "app": "page",
    "evaluate": "commands",
    "train": "commands",
    "step": "train_step",
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments.benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"from {', '.join(BENCHMARKS)} (default: all)")
    add("--count", type=int, default=100, help="photos in a batch; other sizes scale with it")
    add("--photos", type=Path, help="a folder of real photos to make the test pictures from")
    add("--footage", type=Path, help="a real clip to make the test videos from")
    add("--command", action="append", default=[], help="another tool, as 'tool {source} {target}'")
    add("--onnx", action="append", default=[], type=Path, help="another model, timed at 1080p")
    add("--function", action="append", default=[], metavar="FILE.py:NAME", help="image -> image")
    add("--config", default="paper", help="for `step`, which also takes --config.FIELD=VALUE")
    add("--dtype", action="append", choices=("float32", "bfloat16"), help="for `step`")
    args, overrides = parser.parse_known_args(argv)
    args.overrides = overrides
    for name in set(args.names) - set(BENCHMARKS):
        parser.error(str(errors.unknown("benchmark", name, BENCHMARKS)))
    if stray := [flag for flag in args.overrides if not flag.startswith("--config.")]:
        parser.error(f"unrecognized arguments: {' '.join(stray)}")

    runtime.prepare()
    if args.photos:
        importlib.import_module(f"{__package__}.inputs").use_photos(args.photos)
    print("| Case | Time | Baseline | Ratio | Also |\n|---|--:|---|--:|---|")
    for name, module in BENCHMARKS.items():
        if name in args.names or not args.names:
            benchmark = getattr(importlib.import_module(f"{__package__}.{module}"), name)
            with tempfile.TemporaryDirectory(prefix="auie-benchmark-") as scratch:
                benchmark(args, Path(scratch))


if __name__ == "__main__":
    main()
