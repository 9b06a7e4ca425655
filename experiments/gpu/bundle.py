"""A job, and then its result, as one file of NumPy arrays."""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from flax import traverse_util

from auie_jax import files
from auie_jax.errors import UserError
from auie_jax.models import vgg
from auie_jax.models.architecture import ADDITIONS
from auie_jax.training import settings

FORMAT_VERSION = 1
_VGG_WIDTHS = (64, 128, 256, 512)
_MADE_PAIRS, _MADE_VALIDATION = 64, 4


class Bundle(NamedTuple):
    """Pairs are (N, 2, S, S, 3) uint8. `generator` has the parameters to start from, or none."""

    settings: dict[str, Any]
    train: np.ndarray
    validation: np.ndarray
    fingerprints: np.ndarray
    vgg: vgg.Params
    generator: dict[str, Any]

    def save(self, path: Path) -> None:
        header = json.dumps({"format_version": FORMAT_VERSION, "settings": self.settings})
        layers = {
            str(n): {"kernel": kernel, "bias": bias} for n, (kernel, bias) in self.vgg.items()
        }
        tree = self._asdict() | {"settings": np.array(header), "vgg": layers}
        with files.replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, **traverse_util.flatten_dict(tree, sep="/"))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()
    }


def load(path: Path) -> Bundle:
    try:
        with np.load(path) as arrays:
            tree = traverse_util.unflatten_dict(dict(arrays), sep="/")
        header = json.loads(tree["settings"].item(), object_hook=_with_tuples)
        if header["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path} is from a later release. Upgrade auie-jax")
        layers = {int(n): (v["kernel"], v["bias"]) for n, v in tree.get("vgg", {}).items()}
        return Bundle(**{"generator": {}} | tree | {"settings": header["settings"], "vgg": layers})
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is damaged, or isn't from `experiments.gpu.pack`") from error


def paper_settings() -> dict[str, Any]:
    """Those of configs/paper.py that the step depends on."""
    paper = settings.defaults()
    paper["generator"] |= dict.fromkeys(ADDITIONS, False)
    paper["train"]["epochs"] = 400
    return paper


def _waves(rng: np.random.Generator, side: int) -> np.ndarray:
    """A picture whose spectrum falls off as a photo's does, and the same under water."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side))) + 1 / side
    planes = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(4, side, side))) / frequency**1.3)
    colours = np.moveaxis(planes[:3] + 2 * planes[3], 0, -1)
    clean = (0.45 + 0.2 * (colours - colours.mean((0, 1))) / colours.std()).clip(0, 1)
    through = np.exp(-rng.uniform(1.5, 4) * np.array([0.36, 0.13, 0.09]))
    return np.stack([clean * through + (1 - through) * (0.06, 0.45, 0.75), clean])


def made() -> Bundle:
    """`paper`, on made pairs. VGG16 has random weights, which take as long as its own."""
    paper, rng = paper_settings(), np.random.default_rng(0)
    layers, inputs = {}, 3
    for block, width in zip(vgg.BLOCKS, _VGG_WIDTHS, strict=True):
        for index in block:
            kernel = rng.normal(0, (2 / 9 / inputs) ** 0.5, (3, 3, inputs, width))
            layers[index], inputs = (kernel.astype(np.float32), np.zeros(width, np.float32)), width
    scenes = (_waves(rng, paper["data"]["size"]) for _ in range(_MADE_PAIRS))
    pairs = np.array([np.rint(255 * pair).astype(np.uint8) for pair in scenes])
    train, validation = pairs[_MADE_VALIDATION:], pairs[:_MADE_VALIDATION]
    return Bundle(paper, train, validation, np.zeros(0), layers, {})
