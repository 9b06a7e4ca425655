"""The functions that programs call."""

import argparse
import functools
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import auie_jax
from auie_jax import baselines
from auie_jax.enhance.controls import CONTROLS
from auie_jax.metrics import psnr, ssim, uiqm
from experiments.benchmarks import inputs, plain_metrics
from experiments.benchmarks.measure import AUIE, PYTHON, interleaved, peak, process, row, seconds

SIZES = {"333x517": (333, 517), "1080p": (1920, 1080), "4K": (3840, 2160), "45 MP": (8192, 5464)}
_HUGE = """
import numpy, auie_jax
auie_jax.load()(numpy.random.default_rng(0).integers(0, 200, (10000, 10000, 3), numpy.uint8))"""


def _onnx_call(path: Path, image: np.ndarray) -> Callable[[], Any]:
    """Our files take the image as it is. Most others take floats, channels first."""
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    given = session.get_inputs()[0]
    array = image if "uint8" in given.type else image.transpose(2, 0, 1)[None].astype("f") / 255
    return functools.partial(session.run, None, {given.name: np.ascontiguousarray(array)})


def _stream_seconds(stream: Callable[[np.ndarray], object], width: int, height: int) -> float:
    """The mean for a frame of a pan, at 30 frames a second."""
    wide = inputs.picture(width + 60, height)
    pan = [wide[:, left : left + width].copy() for left in (*range(0, 60, 2), *range(60, 0, -2))]
    return seconds(lambda: [stream(frame) is None for frame in pan]) / len(pan)


def frames(args: argparse.Namespace, scratch: Path) -> None:
    enhance = auie_jax.load()
    for name, size in SIZES.items():
        image = inputs.picture(*size)
        call = functools.partial(enhance, image)
        row(f"`enhance`, {name}", seconds(call), "memory copy", seconds(image.copy, budget=0.3))
    image = inputs.picture(1920, 1080)
    time = seconds(lambda: enhance(image))
    variants: list[tuple[str, Any, np.ndarray]] = [
        ("uint16", enhance, image * np.uint16(257)),
        ("float32", enhance, image / np.float32(255)),
        ("all controls", enhance.with_controls(**dict.fromkeys(CONTROLS, 0.4)), image),
        *((name, auie_jax.load(name), image) for name in baselines.METHODS),
    ]
    for label, function, given in variants:
        row(f"1080p, {label}", seconds(functools.partial(function, given)), "`enhance`", time)
    for width, height in ((640, 480), (1920, 1080)):
        row(f"A stream, {width}x{height}", _stream_seconds(enhance.stream(), width, height))
    for named in args.function:
        file, _, name = named.rpartition(":")
        peer = functools.partial(runpy.run_path(file)[name], image)
        ours, theirs = interleaved(lambda: enhance(image), peer)
        row("`enhance`, 1080p", ours, name, theirs)

    export = process(*AUIE, "export", "-o", scratch / "ours.onnx")
    row("`auie export`", export.seconds, note=peak(export))
    exported = seconds(_onnx_call(scratch / "ours.onnx", image))
    row("ONNX Runtime, 1080p", exported, "`enhance`", time)
    for path in args.onnx:
        theirs = seconds(_onnx_call(path, image), budget=3)
        row("`enhance`, 1080p", time, path.name, theirs)
        row("ONNX Runtime, 1080p", exported, path.name, theirs)
    usage = process(PYTHON, "-c", _HUGE)
    row("100 MP in a new Python process", usage.seconds, note=peak(usage))


def metrics(args: argparse.Namespace, scratch: Path) -> None:
    def scikit_image(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
        options = {"channel_axis": -1, "gaussian_weights": True, "use_sample_covariance": False}
        return peak_signal_noise_ratio(a, b), structural_similarity(a, b, **options)

    def both(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
        return psnr(a, b), ssim(a, b)

    for width, height in ((256, 256), (1283, 721)):
        a, b = inputs.picture(width, height), inputs.picture(width, height, 1)
        fast, plain = (seconds(functools.partial(f, a)) for f in (uiqm, plain_metrics.uiqm))
        row(f"UIQM, {width}x{height}", fast, "per-block loop", plain)
        fast, plain = (seconds(functools.partial(f, a, b)) for f in (both, scikit_image))
        row(f"PSNR + SSIM, {width}x{height}", fast, "scikit-image", plain)
