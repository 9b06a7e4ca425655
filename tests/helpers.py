"""Small inputs that tests make for themselves."""

import functools

import cv2
import numpy as np
import safetensors.numpy
import skimage.data
from PIL import Image

from auie_jax.data import water
from auie_jax.metrics import charts
from auie_jax.models import vgg
from auie_jax.training.config import load


@functools.cache
def _photos():
    return skimage.data.astronaut(), skimage.data.coffee(), skimage.data.chelsea()


def pair(seed=0, size=(96, 64), style="blue"):
    """A degraded image and its reference, of size (width, height)."""
    rng = np.random.default_rng(seed)
    clean = cv2.resize(
        water.view(_photos()[seed % 3], 128, rng), size, interpolation=cv2.INTER_AREA
    )
    return water.submerge(clean, water.STYLES[style], rng), clean


def scene(seed=0, size=(96, 64), style="blue"):
    return pair(seed, size, style)[0]


def save(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path, **options)
    return path


def write_pairs(root, count, names=("degraded", "reference"), size=(48, 40)):
    for index in range(count):
        for name, image in zip(names, pair(index, size), strict=True):
            save(root / name / f"{index}.png", image)
    return root / names[0], root / names[1]


def difference(a, b):
    """The mean absolute difference, in the arrays' own units."""
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def write_narrow_vgg(path):
    """VGG16's layout with 8 random channels a layer, so that tests need no download."""
    rng, tensors, inputs = np.random.default_rng(0), {}, 3
    for index in (i for block in vgg.BLOCKS for i in block):
        shape = (8, inputs, 3, 3)
        tensors[f"features.{index}.weight"] = rng.normal(0, (2 / 9 / inputs) ** 0.5, shape).astype(
            "f"
        )
        tensors[f"features.{index}.bias"] = rng.normal(0, 0.1, 8).astype("f")
        inputs = 8
    safetensors.numpy.save_file(tensors, path)
    return path


def tiny_overrides(vgg_file):
    """The default config's whole method, as small as it goes."""
    return {
        "data.size": 16,
        "data.synthetic.pairs": 36,
        "augment.size": 16,
        "generator.size": 16,
        "generator.widths": (8, 8),
        "generator.global_width": 8,
        "generator.cells": 4,
        "discriminator.widths": (8,),
        "discriminator.frequency_widths": (8,),
        "discriminator.spectrum_bins": 4,
        "loss.vgg_path": str(vgg_file),
        "loss.period": 2,
        "train.steps": 12,
        "train.log_every": 2,
        "train.checkpoint_every": 4,
    }


def tiny_config(vgg_file, **changes):
    config = load("default")
    config.update_from_flattened_dict(tiny_overrides(vgg_file) | changes)
    return config


def tiny_flags(vgg_file, **changes):
    settings = tiny_overrides(vgg_file) | changes
    return ["--config=default", *(f"--config.{key}={value}" for key, value in settings.items())]


def finished():
    """A good photo that no shipped model has seen."""
    return skimage.data.stereo_motorcycle()[0][::2, ::2].copy()


# ITU-R BT.2087's matrix, and BT.2100's HLG on a display of 1,000 nits, with SDR's white at 100.
_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
_LUMA, (_A, _B, _C) = np.array([0.2627, 0.678, 0.0593]), (0.17883277, 0.28466892, 0.55991073)


def to_hlg(sdr):
    light = (sdr / 255) ** 2.4 @ _TO_BT2020.T / 10
    x = light * np.maximum(light @ _LUMA, 1e-9)[..., None] ** (1 / 1.2 - 1)
    return np.where(x < 1 / 12, np.sqrt(3 * x), _A * np.log(np.maximum(12 * x - _B, 1e-9)) + _C)


def from_hlg(coded):
    x = np.where(coded < 0.5, coded**2 / 3, (np.exp((coded - _C) / _A) + _B) / 12)
    light = 10 * x * (x @ _LUMA)[..., None] ** 0.2
    return 255 * (light @ np.linalg.inv(_TO_BT2020).T).clip(0, 1) ** (1 / 2.4)


def with_chart(colours=charts.COLOURS, style="blue"):
    """A 480 x 360 picture with a ColorChecker in it, under water and as it is in air."""
    clean = pair(1, (480, 360))[1].copy()
    clean[96:264, 116:364] = 30
    for index, colour in enumerate(colours):
        top, left = 104 + index // 6 * 40, 124 + index % 6 * 40
        clean[top : top + 32, left : left + 32] = colour
    return water.submerge(clean, water.STYLES[style], np.random.default_rng(3)), clean


CHART_CENTRES = np.array([(140 + 40 * (n % 6), 120 + 40 * (n // 6)) for n in range(24)]) / (
    480,
    360,
)
