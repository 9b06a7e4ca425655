"""Rewriting the converter's ONNX graph into one that gives the same values, faster."""

from typing import Any

import numpy as np

_PICKS = {"Greater": "Max", "Less": "Min"}


def _scalars(graph: Any) -> dict[str, Any]:
    from onnx import numpy_helper

    constants = (n for n in graph.node if n.op_type == "Constant")
    tensors = {n.output[0]: n.attribute[0].t for n in constants}
    tensors |= {tensor.name: tensor for tensor in graph.initializer}
    return {name: numpy_helper.to_array(t).item() for name, t in tensors.items() if not t.dims}


def _use_extrema(graph: Any) -> None:
    """XLA is fastest with a comparison and a choice, and ONNX Runtime with Max and Min."""
    makers, scalars = {node.output[0]: node for node in graph.node}, _scalars(graph)

    casts = (node for node in graph.node if node.op_type == "Cast" and node.input[0] in scalars)
    scalars |= {node.output[0]: scalars[node.input[0]] for node in casts}

    def meanings(names: Any) -> list[Any]:
        return [scalars.get(name, name) for name in names]

    for node in (node for node in graph.node if node.op_type == "Where"):
        test = makers.get(node.input[0])
        if test and test.op_type == "IsNaN":  # Before a cast to an integer. Bytes make no NaN.
            node.op_type = "Identity"
            del node.input[:2]
        elif test and test.op_type in _PICKS and meanings(test.input) == meanings(node.input[1:]):
            node.op_type = _PICKS[test.op_type]
            del node.input[0]


def _share_constants(loop: Any) -> None:
    """What a loop only reads is taken from outside it, and not copied at every turn."""
    body = loop.attribute[0].g
    copies = {node.output[0]: node.input[0] for node in body.node if node.op_type == "Identity"}
    for place in reversed(range(2, len(loop.input))):
        inner = body.input[place].name
        if copies.get(body.output[place - 1].name) == inner:
            for node in body.node:
                node.input[:] = [
                    loop.input[place] if name == inner else name for name in node.input
                ]
            del loop.input[place], loop.output[place - 2], body.input[place], body.output[place - 1]


def _prune(graph: Any) -> set[str]:
    """Drops what no output depends on. Returns the names that the rest use."""
    used = {value.name for value in graph.output}
    for place, node in reversed(list(enumerate(graph.node))):
        if used.isdisjoint(node.output):
            del graph.node[place]
        else:
            used.update(node.input, _prune(node.attribute[0].g) if node.op_type == "Loop" else ())
    for constant in [c for c in graph.initializer if c.name not in used]:
        graph.initializer.remove(constant)
    return used


def tighten(graph: Any) -> None:
    _use_extrema(graph)
    for loop in (node for node in graph.node if node.op_type == "Loop"):
        _use_extrema(loop.attribute[0].g)
        _share_constants(loop)
    _prune(graph)


def make_optional(graph: Any, input: str, default: np.ndarray) -> None:
    """Lets a caller leave out an input, which then has the value `default`."""
    from onnx import TensorProto, helper, numpy_helper

    for node in graph.node:
        node.input[:] = ["values" if name == input else name for name in node.input]
    given = next(value for value in graph.input if value.name == input)
    given.type.CopyFrom(helper.make_optional_type_proto(given.type))

    def branch(name: str, operator: str, *inputs: str, **attributes: Any) -> Any:
        result = helper.make_tensor_value_info(name, TensorProto.FLOAT, default.shape)
        node = helper.make_node(operator, inputs, [name], **attributes)
        return helper.make_graph([node], name, [], [result])

    choice = helper.make_node(
        "If",
        ["is_given"],
        ["values"],
        then_branch=branch("given", "OptionalGetElement", input),
        else_branch=branch("default", "Constant", value=numpy_helper.from_array(default)),
    )
    graph.node.insert(0, choice)
    graph.node.insert(0, helper.make_node("OptionalHasElement", [input], ["is_given"]))
