"""Light in water, after Akkaynak and Treibitz (2018). Everything is linear.

seen = colours * lighting * exp(-attenuation * distance) + veil * (1 - exp(-growth * distance))
"""

from typing import NamedTuple

import numpy as np

from auie_jax.data.simulation.staging import clouds, log_uniform, slope

# Per metre in a camera's three bands: pure water, and what a unit of dissolved matter adds.
_PURE = np.array([0.32, 0.07, 0.02], np.float32)
_DISSOLVED = np.array([0.08, 0.22, 1.0], np.float32)
_MOLECULAR = np.array([0.22, 0.45, 1.0], np.float32)
_FORWARD = 0.75  # The share of scattered light that is lost to the picture.


class Conditions(NamedTuple):
    """The ranges of dissolved matter and of daylight beside lamps, and the chance of lamps."""

    dissolved: tuple[float, float] = (0.003, 0.4)
    dusk: tuple[float, float] = (0.01, 1)
    lamps: float = 0.25


OPEN_SEA = Conditions()
DEEP_SEA = Conditions(dissolved=(0.003, 0.15), dusk=(0.002, 0.05), lamps=1)
RIVER = Conditions(dissolved=(0.8, 4))


class Lit(NamedTuple):
    """Arrays that broadcast to S x S x 3.

    Attributes:
        lighting: What falls on each point.
        transmission: The share of its light that reaches the camera.
        veil: The colour of open water.
        backscatter: The part of the veil that lies before each point.
    """

    lighting: np.ndarray
    transmission: np.ndarray
    veil: np.ndarray
    backscatter: np.ndarray


def _beams(rng: np.random.Generator, size: int) -> np.ndarray:
    """One or two cones, S x S x 1, with a peak of about 1."""
    steps, total = np.linspace(0, 1, size, dtype=np.float32), np.zeros((size, size), np.float32)
    for _ in range(rng.integers(1, 3)):
        row, column = rng.uniform((0.3, 0.15), (0.9, 0.85)).tolist()
        away = np.square(steps - row)[:, None] + np.square(steps - column)
        total += 1 / np.square(1 + away / log_uniform(rng, 0.25, 0.9) ** 2)
    return total[..., None] / total.max()


def light(distance: np.ndarray, rng: np.random.Generator, conditions: Conditions = OPEN_SEA) -> Lit:
    """Random water, at a random depth, under daylight or lamps or both."""
    size, near = len(distance), float(np.quantile(distance[::4, ::4], 0.15))
    dissolved = log_uniform(rng, *conditions.dissolved) * (3 if rng.random() < 0.12 else 1)
    absorption = (_PURE * rng.uniform(0.6, 1.4, 3) + dissolved * _DISSOLVED).astype(np.float32)
    scattering = log_uniform(rng, 0.05, 1.4) / near
    attenuation = absorption * min(1, 2.5 / near) + _FORWARD * scattering
    # Nobody dives as deep in green water as in blue.
    depth = log_uniform(rng, 0.7, 14) / (1 + 4 * dissolved)
    daylight = np.exp(-depth * (absorption - absorption.min()))
    # Clear water scatters blue the most. Silt scatters all colours alike.
    hue = (scattering + 0.02) / (absorption + scattering + 0.02)
    hue = hue ** rng.uniform(0.7, 1.5) * _MOLECULAR ** (rng.uniform(0, 1.3) / (1 + 20 * dissolved))
    glow = np.exp(
        rng.uniform(0, 0.7) * slope(rng, size) + rng.uniform(0, 0.25) * clouds(rng, size, 2)
    )
    veil = log_uniform(rng, 0.1, 0.6) * glow * daylight * hue / hue.max()
    lighting = daylight * np.exp(rng.uniform(0, 0.25) * clouds(rng, size, 2))
    if rng.random() < conditions.lamps:
        beams, dusk = _beams(rng, size), log_uniform(rng, *conditions.dusk)
        warmth = np.exp(rng.normal(0, 0.2) * np.array([1, 0, -1], np.float32))
        reach = np.minimum(near / distance, 1.2) ** 2 * np.exp(-absorption * distance)
        lighting = dusk * lighting + beams * warmth * reach
        veil = dusk * veil + log_uniform(rng, 0.01, 0.15) * beams * hue * np.exp(-absorption * near)
    growth = attenuation + rng.uniform(0.2, 0.9) * (attenuation.mean() - attenuation)
    parts = lighting, np.exp(-attenuation * distance), veil, veil * -np.expm1(-growth * distance)
    return Lit(*(part.astype(np.float32) for part in parts))
