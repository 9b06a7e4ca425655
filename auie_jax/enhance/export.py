"""Exporting a network or a look to ONNX, traced from the JAX functions that apply it."""

import dataclasses
from pathlib import Path
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import errors, files, guards, pixels, thumbnails, traces, transform
from auie_jax.enhance import steering
from auie_jax.enhance.controls import CONTROLS, Controls
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import Failure
from auie_jax.version import __version__

INPUT, CONTROLS_INPUT, OUTPUT = "image", "controls", "enhanced"
CHECKED_SIZES = ((1, 1), (256, 256), (517, 333), (1080, 1920))


def _use_extrema(graph: Any) -> None:
    """XLA is fastest with a comparison and a choice, and ONNX Runtime with Max and Min."""
    makers = {node.output[0]: node for node in graph.node}
    for node in (node for node in graph.node if node.op_type == "Where"):
        test = makers.get(node.input[0])
        if test and test.op_type in ("Greater", "Less") and list(test.input) == node.input[1:]:
            node.op_type = "Max" if test.op_type == "Greater" else "Min"
            del node.input[0]
    used = {name for node in graph.node for name in node.input}
    for node in list(graph.node):
        if node.op_type in ("Greater", "Less") and node.output[0] not in used:
            graph.node.remove(node)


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


def _make_optional(graph: Any, default: np.ndarray) -> None:
    """Lets a caller leave out the controls, which then have the values `default`."""
    from onnx import TensorProto, helper, numpy_helper

    for node in graph.node:
        node.input[:] = ["values" if name == CONTROLS_INPUT else name for name in node.input]
    given = next(value for value in graph.input if value.name == CONTROLS_INPUT)
    given.type.CopyFrom(helper.make_optional_type_proto(given.type))

    def branch(name: str, operator: str, *inputs: str, **attributes: Any) -> Any:
        result = helper.make_tensor_value_info(name, TensorProto.FLOAT, default.shape)
        node = helper.make_node(operator, inputs, [name], **attributes)
        return helper.make_graph([node], name, [], [result])

    choice = helper.make_node(
        "If",
        ["has_controls"],
        ["values"],
        then_branch=branch("given_controls", "OptionalGetElement", CONTROLS_INPUT),
        else_branch=branch("default_controls", "Constant", value=numpy_helper.from_array(default)),
    )
    graph.node.insert(0, choice)
    graph.node.insert(0, helper.make_node("OptionalHasElement", [CONTROLS_INPUT], ["has_controls"]))


def _vector(controls: Controls) -> np.ndarray:
    return np.array(dataclasses.astuple(controls), np.float32)


def _trace(enhancer: Enhancer) -> Any:
    jax2onnx = errors.import_extra("jax2onnx", extra="onnx", purpose="export")

    def enhance(image: jax.Array, controls: jax.Array) -> jax.Array:
        values = {field.name: controls[i] for i, field in enumerate(dataclasses.fields(Controls))}
        own = enhancer.model.predict(thumbnails.sample(image))
        scaled = own._replace(grid=values["strength"] * own.grid)
        correction = steering.steered(scaled, values, own.thumbnail)
        # Planes are split and joined as bytes, which ONNX Runtime moves much faster than floats.
        planes = [pixels.to_unit(plane) for plane in jnp.unstack(image.transpose(2, 0, 1))]
        result = transform.apply_planes(correction, planes, guards.LEVEL)
        return jnp.stack([pixels.from_unit(plane, np.uint8) for plane in result], axis=-1)

    default = _vector(enhancer.controls)
    shapes = [
        jax.ShapeDtypeStruct(("height", "width", 3), np.uint8),
        jax.ShapeDtypeStruct(default.shape, default.dtype),
    ]
    names = {"input_names": [INPUT, CONTROLS_INPUT], "output_names": [OUTPUT]}
    model = jax2onnx.to_onnx(enhance, shapes, opset=18, **names)
    _use_extrema(model.graph)
    _drop_nan_guards(model.graph)
    _make_optional(model.graph, default)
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
