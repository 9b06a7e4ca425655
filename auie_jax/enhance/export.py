"""Exporting a network or a look to ONNX, traced from the JAX functions that apply it."""

import dataclasses
from pathlib import Path
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import errors, files, guards, pixels, thumbnails, traces, transform
from auie_jax.enhance import bands, onnx_graph, steering
from auie_jax.enhance.controls import CONTROLS, Controls
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import Failure
from auie_jax.version import __version__

INPUT, CONTROLS_INPUT, OUTPUT = "image", "controls", "enhanced"
_STRIPS = 16  # With more, the cost of starting each operation outweighs what the cache saves.
CHECKED_SIZES = ((1, 1), (256, 256), (517, 333), (1080, 1920))


def _vector(controls: Controls) -> np.ndarray:
    return np.array(dataclasses.astuple(controls), np.float32)


def _in_strips(correction: transform.Correction, image: jax.Array) -> jax.Array:
    """ONNX Runtime makes a pass for each operation, which is fast only within the cache."""
    height, width, _ = image.shape
    rows, fields = (height + _STRIPS - 1) // _STRIPS, transform.fields(correction)
    shared = correction.margins, correction.dither
    band = bands.unstacked(bands.of(fields, *shared, left=0, width=width, size=(height, width)))
    places = jnp.minimum(jax.lax.iota(jnp.int32, _STRIPS * rows), height - 1).reshape(_STRIPS, rows)

    def correct(_: None, lines: jax.Array) -> tuple[None, jax.Array]:
        # Planes are split and joined as bytes, which ONNX Runtime moves much faster than floats.
        planes = jnp.unstack(jnp.take(image, lines, axis=0).transpose(2, 0, 1))
        result = bands.corrected(band, lines[0], [*map(pixels.to_unit, planes)], guards.LEVEL)
        return None, jnp.stack([(255 * plane + 0.5).astype(np.uint8) for plane in result], axis=-1)

    strips = jax.lax.scan(correct, None, places)[1]
    return strips.reshape(_STRIPS * rows, width, 3)[:height]


def _trace(enhancer: Enhancer) -> Any:
    jax2onnx = errors.import_extra("jax2onnx", extra="onnx", purpose="export")

    def enhance(image: jax.Array, controls: jax.Array) -> jax.Array:
        values = {field.name: controls[i] for i, field in enumerate(dataclasses.fields(Controls))}
        own = enhancer.model.predict(thumbnails.sample(image))
        scaled = own._replace(grid=values["strength"] * own.grid)
        correction = steering.steered(scaled, values, own.thumbnail)
        return _in_strips(correction, image)

    default = _vector(enhancer.controls)
    shapes = [
        jax.ShapeDtypeStruct(("height", "width", 3), np.uint8),
        jax.ShapeDtypeStruct(default.shape, default.dtype),
    ]
    names = {"input_names": [INPUT, CONTROLS_INPUT], "output_names": [OUTPUT]}
    model = jax2onnx.to_onnx(enhance, shapes, opset=18, **names)
    onnx_graph.tighten(model.graph)
    onnx_graph.make_optional(model.graph, CONTROLS_INPUT, default)
    model.producer_name, model.producer_version = "auie-jax", __version__
    return model


def _largest_difference(enhancer: Enhancer, model: bytes) -> int:
    """Between ONNX Runtime and `auie_jax.load`, in 8-bit levels, on murky blue-green pictures."""
    runtime = errors.import_extra("onnxruntime", extra="onnx", purpose="export")
    session, rng, largest = runtime.InferenceSession(model), np.random.default_rng(0), 0
    moved = enhancer.with_controls(**dict.fromkeys(CONTROLS, 0.4))
    for height, width in CHECKED_SIZES:
        shapes = cv2.resize(rng.uniform((0, 70, 80), (60, 170, 180), (12, 16, 3)), (width, height))
        image = (shapes + rng.uniform(0, 12, shapes.shape)).astype(np.uint8)
        for enhance, more in ((enhancer, {}), (moved, {CONTROLS_INPUT: _vector(moved.controls)})):
            (result,) = session.run(None, {INPUT: image} | more)
            largest = max(largest, int(cv2.absdiff(result, enhance(image)).max()))
    return largest


def export(enhancer: Enhancer, path: Path) -> int:
    """Writes the file if it agrees with JAX to one level, and returns the difference."""
    with traces.bypassed():
        model = _trace(enhancer).SerializeToString()
    if (difference := _largest_difference(enhancer, model)) > 1:
        raise Failure(f"the export differs from JAX by {difference}/255, so it wasn't written")
    files.write(path, model)
    return difference
