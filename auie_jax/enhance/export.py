"""Exporting a network to ONNX, traced from the same JAX functions that train and apply it."""

from pathlib import Path
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import errors, files, guards, pixels, thumbnails, transform
from auie_jax.enhance import networks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import Failure, UserError
from auie_jax.models.weights import Weights
from auie_jax.version import __version__

INPUT, OUTPUT = "image", "enhanced"
CHECKED_SIZES = ((1, 1), (256, 256), (517, 333), (1080, 1920))


def _drop_nan_guards(graph: Any) -> None:
    """The converter guards each cast to an integer, slowly, against NaNs that bytes can't make."""
    guards = {node.output[0] for node in graph.node if node.op_type == "IsNaN"}
    for node in list(graph.node):
        if node.op_type == "Where" and node.input[0] in guards:
            node.op_type = "Identity"
            del node.input[:2]
    used = {name for node in graph.node for name in node.input}
    for node in [n for n in graph.node if n.output[0] in guards - used]:
        graph.node.remove(node)
    for constant in [c for c in graph.initializer if c.name not in used]:
        graph.initializer.remove(constant)


def _trace(weights: Weights) -> Any:
    jax2onnx = errors.import_extra("jax2onnx", extra="onnx", purpose="export")

    def enhance(image: jax.Array) -> jax.Array:
        sample = thumbnails.sample(image)
        correction = networks.predict(weights.architecture, weights.params, sample)
        # Planes are split and joined as bytes, which ONNX Runtime moves much faster than floats.
        planes = [pixels.to_unit(plane) for plane in jnp.unstack(image.transpose(2, 0, 1))]
        result = transform.apply_planes(correction, planes, guards.LEVEL)
        return jnp.stack([pixels.from_unit(plane, np.uint8) for plane in result], axis=-1)

    shape = jax.ShapeDtypeStruct(("height", "width", 3), np.uint8)
    model = jax2onnx.to_onnx(enhance, [shape], input_names=[INPUT], output_names=[OUTPUT], opset=18)
    _drop_nan_guards(model.graph)
    model.producer_name, model.producer_version = "auie-jax", __version__
    return model


def _largest_difference(weights: Weights, model: bytes) -> int:
    """Between ONNX Runtime and `auie_jax.load`, in 8-bit levels, on murky blue-green pictures."""
    runtime = errors.import_extra("onnxruntime", extra="onnx", purpose="export")
    session, enhance = runtime.InferenceSession(model), Enhancer(networks.model(weights))
    rng, largest = np.random.default_rng(0), 0
    for height, width in CHECKED_SIZES:
        shapes = cv2.resize(rng.uniform((0, 70, 80), (60, 170, 180), (12, 16, 3)), (width, height))
        image = (shapes + rng.uniform(0, 12, shapes.shape)).astype(np.uint8)
        (result,) = session.run(None, {INPUT: image})
        largest = max(largest, int(cv2.absdiff(result, enhance(image)).max()))
    return largest


def export(weights: Weights, path: Path) -> int:
    """Writes the file if it agrees with JAX to one level, and returns the difference."""
    if weights.architecture.head != "transform":
        raise UserError(
            "only models with the transform head export: ONNX has no operator for the "
            "least-squares fit that takes an image-head model to other sizes"
        )
    model = _trace(weights).SerializeToString()
    if (difference := _largest_difference(weights, model)) > 1:
        raise Failure(f"the export differs from JAX by {difference}/255, so it wasn't written")
    files.write(path, model)
    return difference
