"""The commands, as whole processes."""

import argparse
import shlex
import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from experiments.benchmarks import floors, inputs
from experiments.benchmarks.measure import AUIE, PYTHON, Usage, peak, process, row

PHOTO = (4000, 3000)


def _folder(folder: Path, sizes: list[tuple[int, int]]) -> Path:
    folder.mkdir()
    widest, tallest = np.max(sizes, axis=0).tolist()
    count = min(len(inputs.REAL) or 3, len(sizes))
    pictures = [inputs.picture(widest, tallest, seed) for seed in range(count)]
    for index, (width, height) in enumerate(sizes):
        image = Image.fromarray(pictures[index % count][:height, :width])
        image.save(folder / f"{index}.jpg", quality=92)
    return folder


def _against(args: argparse.Namespace, kind: str, case: str, source: Path, note: str = "") -> None:
    """Times `auie enhance` beside the floor of that kind, and beside the user's commands."""
    target = source.with_name(f"out{source.suffix}")

    def timed(*command: object) -> Usage:
        usage = process(*command)
        shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
        return usage

    ours = timed(*AUIE, "enhance", source, "-o", target)
    floor = timed(PYTHON, floors.__file__, kind, source, target)
    row(case, ours.seconds, "decode and encode", floor.seconds, f"{note}{peak(ours)}")
    for template in args.command:
        words = [word.format(source=source, target=target) for word in shlex.split(template)]
        row(case, ours.seconds, words[0], timed(*words).seconds)


def start(args: argparse.Namespace, scratch: Path) -> None:
    bare = process(PYTHON, "-c", "").seconds
    row("`auie --help`", process(*AUIE, "--help").seconds, "Python alone", bare)
    wrong = process(*AUIE, "train", "--config=default", "--config.trian.steps=1", status=2)
    row("A mistyped setting", wrong.seconds, "Python alone", bare)
    source = _folder(scratch / "one", [PHOTO])
    cold = process(*AUIE, "enhance", source, "-o", scratch / "cold", cold=True)
    row("One 12 MP JPEG, first run", cold.seconds, note=peak(cold))
    process(*AUIE, "enhance", source, "-o", scratch / "warming")
    _against(args, "photos", "One 12 MP JPEG", source)
    command = [*AUIE, "enhance", source, "-o", scratch / "warming", "--overwrite"]
    runs = [(process(*command), process(PYTHON, "-c", "import jax")) for _ in range(7)]
    ours, floor = np.median([[usage.seconds for usage in pair] for pair in runs], axis=0)
    row("One 12 MP JPEG, median of 7", ours, "`import jax`", floor)


def photos(args: argparse.Namespace, scratch: Path) -> None:
    mixed = np.random.default_rng(0).integers((2800, 2000), (5200, 4000), (args.count, 2))
    for name, sizes in {"12 MP": [PHOTO] * args.count, "mixed": mixed.tolist()}.items():
        megapixels = np.prod(sizes, axis=1).sum() / 1e6
        source = _folder(scratch / name, sizes)
        _against(args, "photos", f"{args.count} JPEGs, {name}", source, f"{megapixels:.0f} MP, ")


def video(args: argparse.Namespace, scratch: Path) -> None:
    for name, size, count in [
        ("1080p", (1920, 1080), 3 * args.count),
        ("4K", (3840, 2160), 3 * args.count // 2),
    ]:
        source = inputs.clip(scratch / "clip.mp4", *size, count, args.footage)
        _against(args, "video", f"{name} video, {count} frames", source)


def mosaic(args: argparse.Namespace, scratch: Path) -> None:
    for side in (10_000, round(32_000 * (args.count / 100) ** 0.5)):
        source = inputs.mosaic(scratch / "mosaic.tif", side)
        _against(args, "mosaic", f"A tiled TIFF, {side**2 / 1e6:,.0f} MP", source)


def evaluate(args: argparse.Namespace, scratch: Path) -> None:
    for count in (3 * args.count, 40 * args.count):
        source = _folder(scratch / str(count), [(400, 300)] * count)
        usage = process(*AUIE, "evaluate", source, "-o", scratch / "scores")
        report = (scratch / "scores/report.html").stat().st_size / 1e6
        row(
            f"`auie evaluate`, {count} images",
            usage.seconds,
            note=f"{peak(usage)}, report {report:.1f} MB",
        )


def train(args: argparse.Namespace, scratch: Path) -> None:
    """Memory against the number of pairs, with a cache that is too small for either count."""
    for count in (4 * args.count, 40 * args.count):
        source = _folder(scratch / str(count), [(256, 256)] * count)
        settings = {
            "data.sets": "folders",
            "data.folders.degraded": source,
            "data.folders.reference": source,
            "data.cache_dir": scratch / "cache",
            "data.cache_mb": 64,
            "data.folders.validation_fraction": 0.01,
            "train.steps": 100,
        }
        flags = [f"--config.{name}={value}" for name, value in settings.items()]
        run = scratch / f"run{count}"
        usage = process(*AUIE, "train", "--config=finetune", *flags, "--workdir", run, cold=True)
        logs = EventAccumulator(str(run)).Reload().Tensors("speed/waiting_for_data")
        waiting = max(float(make_ndarray(event.tensor_proto)) for event in logs)
        note = f"{peak(usage)}, at most {waiting:.1%} waiting for data"
        row(f"`auie train`, {count} pairs, 100 steps, first run", usage.seconds, note=note)
