"""A look as a file: JSON that holds either one map from colour to colour, or a model's controls."""

import contextlib
import dataclasses
import json
import math
from collections.abc import Iterator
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
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError)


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


def check_version(found: int, known: int) -> None:
    if found > known:
        raise UserError(
            f"it has format version {found}, and this release reads up to {known}. Upgrade auie-jax"
        )


@contextlib.contextmanager
def explained(name: object, kind: str) -> Iterator[None]:
    """Turns whatever goes wrong in reading JSON as `kind` into one line."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{name} is damaged, or isn't {kind} ({cause})") from error


def read(path: Path) -> Look:
    with explained(path, "a look"), path.open("rb") as file:
        content = json.loads(file.read(_MAX_BYTES))
        check_version(content[_KEY], FORMAT_VERSION)
        return parsed(content)
