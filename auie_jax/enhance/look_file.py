"""A look as a file: JSON that holds either one map from colour to colour, or a model's controls."""

import dataclasses
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from auie_jax import errors
from auie_jax.enhance.controls import Controls

FORMAT_VERSION = 1
SUFFIX = ".json"
_KEY = "auie_look"
_CHANNELS = ("red", "green", "blue")
_TERMS = (*_CHANNELS, "constant", "square")  # The first five of a grid's cell.
_MAX_BYTES, _MAX_WEIGHT = 1 << 20, 1e4


class Look(NamedTuple):
    """`cell` is 3 x 5, of what each channel gains. Without one, the look adapts by `model`."""

    cell: list[list[float]] | None = None
    model: str = ""
    controls: Controls = Controls()


def content_of(look: Look) -> dict[str, Any]:
    controls = {"controls": dataclasses.asdict(look.controls)}
    if look.cell is None:
        return {"model": look.model} | controls
    rows = (dict(zip(_TERMS, (round(w, 6) for w in row), strict=True)) for row in look.cell)
    adds = {"adds": dict(zip(_CHANNELS, rows, strict=True))}
    return adds | controls if look.controls.moved() else adds


def encode(look: Look) -> bytes:
    return (json.dumps({_KEY: FORMAT_VERSION} | content_of(look), indent=2) + "\n").encode()


def parsed(content: dict[str, Any]) -> Look:
    controls = Controls().changed(content.get("controls", {}))
    if "adds" not in content:
        if not isinstance(content["model"], str):
            raise TypeError("its model isn't a name")
        return Look(None, content["model"], controls)
    cell = [[float(content["adds"][channel][term]) for term in _TERMS] for channel in _CHANNELS]
    if not all(math.isfinite(w) and abs(w) < _MAX_WEIGHT for row in cell for w in row):
        raise ValueError("a weight is out of range")
    return Look(cell, "", controls)


def read(path: Path) -> Look:
    with errors.reading_json(path, "a look"), path.open("rb") as file:
        content = json.loads(file.read(_MAX_BYTES))
        errors.check_version(content[_KEY], FORMAT_VERSION)
        return parsed(content)
