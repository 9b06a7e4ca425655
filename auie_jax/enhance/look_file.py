"""A look as a file: JSON that holds either one map from colour to colour, or a model's controls."""

import dataclasses
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from auie_jax.enhance.controls import Controls
from auie_jax.errors import UserError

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


def encode(look: Look) -> bytes:
    content: dict[str, Any] = {_KEY: FORMAT_VERSION}
    if look.cell is None:
        content |= {"model": look.model, "controls": dataclasses.asdict(look.controls)}
    else:
        rows = (dict(zip(_TERMS, (round(w, 6) for w in row), strict=True)) for row in look.cell)
        content["adds"] = dict(zip(_CHANNELS, rows, strict=True))
    return (json.dumps(content, indent=2) + "\n").encode()


def _parsed(content: dict[str, Any]) -> Look:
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
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_MAX_BYTES))
        if content[_KEY] > FORMAT_VERSION:
            raise UserError(
                f"it has format version {content[_KEY]}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade auie-jax"
            )
        return _parsed(content)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{path} is damaged, or isn't a look ({cause})") from error
