"""Synthetic water, in the style of SUID: attenuation and backscatter over a clean photo.

    degraded = light * (clean * t + veil * (1 - t)),   t = exp(-attenuation * distance)

`light` is what is left of daylight at the scene's depth. Images are H x W x 3 uint8.
"""

from typing import NamedTuple

import cv2
import numpy as np


class Water(NamedTuple):
    attenuation: tuple[float, float, float]  # Per metre, in R, G and B.
    veil: tuple[float, float, float]  # The colour of open water.
    exposure: float


STYLES = {
    "blue": Water((0.36, 0.13, 0.09), (0.06, 0.45, 0.75), 1.0),
    "green": Water((0.34, 0.12, 0.24), (0.14, 0.62, 0.34), 1.0),
    "haze": Water((0.30, 0.24, 0.24), (0.50, 0.66, 0.66), 1.0),
    "low-light": Water((0.24, 0.13, 0.12), (0.12, 0.34, 0.40), 0.5),
}


def _bytes(values: np.ndarray) -> np.ndarray:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def submerge(
    clean: np.ndarray, water: Water, rng: np.random.Generator, distance: np.ndarray | None = None
) -> np.ndarray:
    """`clean` as seen through `water`, at a random depth. `distance` is H x W x 1, in metres."""
    height, width, _ = clean.shape
    if distance is None:
        relief = cv2.resize(rng.uniform(0.8, 1.2, (3, 3)), (width, height))
        distance = rng.uniform(1.5, 4.0) * relief[..., None]
    attenuation = np.multiply(water.attenuation, rng.uniform(0.85, 1.15, 3))
    veil = np.multiply(water.veil, rng.uniform(0.85, 1.15, 3))
    depth = rng.uniform(0, 2.5)
    light = water.exposure * np.exp(-depth * (attenuation - attenuation.min()))
    transmission = np.exp(-attenuation * distance)
    seen = light * (clean / 255 * transmission + veil * (1 - transmission))
    return _bytes(seen + rng.normal(0, 0.002, seen.shape))


def view(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A random square crop with its hues turned, so that a few photos make many scenes."""
    height, width, _ = photo.shape
    side = max(round(min(height, width) * rng.uniform(0.4, 1.0)), 1)
    top, left = rng.integers(height - side + 1), rng.integers(width - side + 1)
    crop = photo[top : top + side, left : left + side]
    crop = cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA) / 255
    if rng.random() < 0.5:
        # Hues turn about the picture's own grey balance, which a cast would otherwise replace.
        grey = crop.mean(-1, keepdims=True)
        chroma = crop - grey
        crop = grey + (chroma - 0.8 * chroma.mean((0, 1)))[..., rng.permutation(3)]
    return _bytes(crop.clip(0, 1) ** rng.uniform(0.75, 1.25))


def recast(underwater: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A real underwater image, two times in three with another cast and exposure, and more haze.

    Public sets are nearly all blue or green. Real water is also grey, brown and yellow, and a
    model that has seen none of that takes it for dry land.
    """
    if rng.random() < 1 / 3:
        return underwater
    image = underwater / np.float32(255)
    mean = image.mean((0, 1))
    tint = np.exp(rng.normal(0, (0.15, 0.08, 0.25))) * (1, 1, rng.choice((1, 0.3), p=(0.9, 0.1)))
    cast = mean + rng.uniform(0.4, 1.0) * (mean.mean() * tint - mean)
    texture = image - mean
    # A channel that the water has emptied gets its texture back from the others.
    texture += rng.uniform(0, 0.7) * (texture.mean(-1, keepdims=True) - texture)
    return _bytes((cast + rng.uniform(0.45, 1.0) * texture) * rng.uniform(0.7, 1.3))
