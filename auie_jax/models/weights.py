"""The weights file: one generator in safetensors, with all that is needed to use and audit it."""

import dataclasses
import functools
import hashlib
import json
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors
import safetensors.numpy

from auie_jax import files
from auie_jax.errors import UserError
from auie_jax.models.architecture import ADDITIONS, Architecture

FORMAT_VERSION = 2
_KEY = "auie_jax"


@dataclasses.dataclass(frozen=True)
class Weights:
    """`fingerprints` has a row for each training image (see `auie_jax.fingerprint`)."""

    architecture: Architecture
    params: Any
    fingerprints: np.ndarray

    def _tensors(self) -> dict[str, np.ndarray]:
        tree = {"params": self.params, "fingerprints": self.fingerprints}
        leaves = jax.tree.leaves_with_path(tree)
        flat = {jax.tree_util.keystr(way, simple=True, separator="/"): leaf for way, leaf in leaves}
        return {name: np.asarray(array, order="C") for name, array in sorted(flat.items())}

    def digest(self) -> str:
        """Changes whenever the model does."""
        content = b"".join(array.tobytes() for array in self._tensors().values())
        shape = " ".join([repr(self.architecture), *self.architecture.left_out])
        return hashlib.sha256(shape.encode() + content).hexdigest()[:16]

    def save(self, path: Path) -> None:
        """As version 1 if that can say it, so that earlier releases read the file."""
        fields = dataclasses.asdict(self.architecture).items()
        header = {
            "format_version": FORMAT_VERSION if self.architecture.left_out else 1,
            "architecture": {k: value for k, value in fields if not (k in ADDITIONS and value)},
        }
        files.write(path, safetensors.numpy.save(self._tensors(), {_KEY: json.dumps(header)}))


def _nested(tensors: dict[str, np.ndarray]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for name, array in tensors.items():
        *way, last = name.split("/")
        functools.reduce(lambda inner, key: inner.setdefault(key, {}), way, tree)[last] = array
    return tree


def load(path: Path) -> Weights:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            if header["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} has format version {header['format_version']}, and this release "
                    f"reads up to {FORMAT_VERSION}. Upgrade auie-jax."
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if broken := [name for name, array in tensors.items() if not np.isfinite(array).all()]:
            raise UserError(f"{path} can't be used: {broken[0]} holds NaN or infinity")
        tree = _nested(tensors)
        fields = header["architecture"]
        architecture = Architecture(**{**fields, "widths": tuple(fields["widths"])})
        return Weights(architecture, tree["params"], tree["fingerprints"])
    except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged, or isn't an auie-jax weights file") from error
