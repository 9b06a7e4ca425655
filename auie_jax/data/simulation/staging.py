"""Making a scene from a photo: its true colours, and how far away each point is."""

from typing import NamedTuple

import cv2
import numpy as np

from auie_jax.srgb import LUMA

_OPEN_WATER = 300.0  # Metres, which is out of sight in any water.
_MID_TONE = 0.44  # The mean of a well-exposed picture.


class Scene(NamedTuple):
    """`colours` is sRGB in [0, 1], as seen in air. `distance` is S x S x 1, in metres."""

    colours: np.ndarray
    distance: np.ndarray


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def clouds(rng: np.random.Generator, size: int, octaves: int) -> np.ndarray:
    """Smooth noise of about unit spread, S x S x 1, with finer detail for each octave."""
    total = np.zeros((size, size), np.float32)
    for octave in range(octaves):
        knots = rng.standard_normal((2 + 2 ** (octave + 1) // 2,) * 2, np.float32)
        total += 0.55**octave * cv2.resize(knots, (size, size), interpolation=cv2.INTER_CUBIC)
    return total[..., None]


def slope(rng: np.random.Generator, size: int) -> np.ndarray:
    """From -1 at the bottom to 1 at the top, for a camera that is held about level."""
    tilt, steps = rng.normal(0, 0.5), np.linspace(1, -1, size, dtype=np.float32)
    return (float(np.cos(tilt)) * steps[:, None] + float(np.sin(tilt)) * steps)[..., None]


def crop(photo: np.ndarray, size: int, rng: np.random.Generator, least: float = 0.5) -> np.ndarray:
    """A random part of a uint8 photo, with `least` of each side or more, in [0, 1]."""
    sides = np.maximum(
        np.array(photo.shape[:2]) * rng.uniform(least, min(2 * least, 1), 2), 1
    ).astype(int)
    top, left = rng.integers(photo.shape[:2] - sides + 1)
    part = photo[top : top + sides[0], left : left + sides[1]]
    return cv2.resize(part, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255)


def _developed(colours: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Balanced and exposed as a finished photo is. No model could guess a photo's own cast back."""
    grey = (colours @ LUMA)[..., None]
    chroma = colours - grey
    if rng.random() < 0.1:
        chroma = chroma[..., rng.permutation(3)]
    chroma = chroma - rng.uniform(0.7, 1) * chroma.mean((0, 1))
    colours = grey + rng.uniform(0.5, 1.15) * chroma
    low, high = np.quantile(colours[::2, ::2], (0.01, 0.99)).tolist()
    colours = (0.02 + 0.96 * (colours - low) / max(high - low, 0.3)).clip(1e-3, 1)
    bend = np.log(_MID_TONE) / np.log(np.clip(colours.mean(), 0.1, 0.9))
    return colours ** float(np.clip(bend, 0.6, 1.6))


def _cluttered(photo: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Patches of several parts, each turned its own way, as a reef has no large shapes."""
    colours = crop(photo, size, rng)
    for turns in range(1, 4):
        share = (0.5 + 4 * (clouds(rng, size, 6) - clouds(rng, size, 1) / 2 - 0.4)).clip(0, 1)
        colours += share * (np.rot90(crop(photo, size, rng), turns) - colours)
    return colours


def stage(photo: np.ndarray, size: int, rng: np.random.Generator) -> Scene:
    """A floor that recedes, often with something in front of it and open water beyond."""
    colours = (_cluttered if rng.random() < 0.5 else crop)(photo, size, rng)
    colours = _developed(colours, rng)
    upward = slope(rng, size)
    spread = rng.uniform(0, 0.6) * upward + rng.uniform(0.03, 0.25) * clouds(rng, size, 3)
    if rng.random() < 0.4:
        spread -= rng.uniform(0.2, 0.8) * (8 * (clouds(rng, size, 4) - 0.6)).clip(0, 1)
    distance = log_uniform(rng, 0.6, 5) * np.exp(spread)
    if rng.random() < 0.45:
        skyline = rng.uniform(0, 2) * upward + clouds(rng, size, 6)
        beyond = skyline - float(np.quantile(skyline[::4, ::4], rng.uniform(0.2, 0.85)))
        distance *= np.exp((log_uniform(rng, 1.5, 60) * beyond).clip(0, np.log(_OPEN_WATER)))
    return Scene(colours.astype(np.float32), distance.astype(np.float32))


def seabed(photo: np.ndarray, size: int, rng: np.random.Generator) -> Scene:
    """Mud or rubble as a vehicle sees it: fine, drab texture on a floor that recedes steeply."""
    tiles = int(rng.integers(1, 4))
    side = -(-size // tiles)
    mosaic = np.vstack(
        [np.hstack([crop(photo, side, rng, 0.3) for _ in range(tiles)]) for _ in range(tiles)]
    )[:size, :size]
    texture = mosaic - cv2.GaussianBlur(mosaic, (0, 0), size * log_uniform(rng, 0.015, 0.1))
    grey = (texture @ LUMA)[..., None]
    texture = (grey + rng.uniform(0, 0.7) * (texture - grey)) / (float(grey.std()) + 0.01)
    mud = 0.52 + rng.uniform(0, 0.06) * np.array([1, 0.1, -1])
    colours = (mud + log_uniform(rng, 0.02, 0.2) * texture).clip(0.02, 0.98)
    upward = slope(rng, size)
    spread = rng.uniform(0.05, 0.7) * (upward + rng.uniform(0, 1) * upward.clip(0) ** 2)
    distance = log_uniform(rng, 1, 4) * np.exp(spread + rng.uniform(0, 0.15) * clouds(rng, size, 4))
    return Scene(colours.astype(np.float32), distance.astype(np.float32))
