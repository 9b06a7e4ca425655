"""A camera: white balance, exposure, a colour matrix, a tone curve, noise and JPEG."""

from typing import NamedTuple

import cv2
import numpy as np

from auie_jax import pixels, srgb
from auie_jax.data.simulation.staging import log_uniform

_MOST_BALANCE = 2.2  # In natural logarithms: no camera gives a channel more than nine times.


def sensor_matrix(rng: np.random.Generator) -> np.ndarray:
    """From a sensor's overlapping bands to sRGB. Under water it drives weak red below zero."""
    overlap = np.array([[0, 0.8, 0.2], [0.4, 0, 0.6], [0.15, 0.85, 0]], np.float32)
    overlap *= rng.uniform(0.4, 1.3, (3, 3)).astype(np.float32) * log_uniform(rng, 0.03, 0.5)
    return np.diag(1 + overlap.sum(1)) - overlap


class Camera(NamedTuple):
    gains: np.ndarray
    matrix: np.ndarray
    contrast: float
    black: float
    white: float = 1.0

    def render(self, sensed: np.ndarray) -> np.ndarray:
        """Linear light on the sensor, as sRGB in [0, 1]."""
        coded = srgb.from_linear(((sensed * self.gains).clip(0, 1.5) @ self.matrix.T).clip(0, 1))
        coded += self.contrast * coded * (1 - coded) * (2 * coded - 1)
        return (self.black + (self.white - self.black) * coded).clip(0, 1)


def set_up(sensed: np.ndarray, matrix: np.ndarray, rng: np.random.Generator) -> Camera:
    """A camera whose automatic settings have seen this light, and got it partly right."""
    mean = sensed.mean((0, 1)) + 1e-6
    wanted = np.log(mean[1] / mean).clip(-_MOST_BALANCE, _MOST_BALANCE)
    share = rng.uniform(0, 0.5) if rng.random() < 0.7 else rng.uniform(0.4, 1)
    gains = np.exp(share * wanted + rng.normal(0, 0.05, 3))
    level = (
        0.23
        * np.exp(rng.normal(0, 0.4))
        * (log_uniform(rng, 0.05, 0.6) if rng.random() < 0.15 else 1)
    )
    gains *= level / (0.6 * (gains * mean) @ srgb.LUMA + 0.4 * (gains * mean).max())
    # Exposure also protects the highlights, up to a point.
    gains /= max(np.quantile((sensed[::4, ::4] * gains).max(-1), 0.96), 1)
    black = rng.uniform(-0.04, 0.08) if rng.random() < 0.4 else 0.0
    camera = Camera(gains.astype(np.float32), matrix, rng.uniform(-0.25, 0.5), black)
    if rng.random() < 0.6:
        return camera
    # Automatic levels stretch all channels alike. That brings contrast back, and leaves the cast.
    green = camera._replace(black=0.0).render(sensed[::4, ::4])[..., 1]
    darkest, brightest = np.quantile(green, (0.005, 0.995)).tolist()
    cut = rng.uniform(0.4, 1) * min(darkest, 0.4)
    white = max(1 - rng.uniform(0, 1) * (1 - brightest), cut + 0.45)
    return camera._replace(black=-cut / (white - cut), white=(1 - cut) / (white - cut))


def record(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As a file holds it, in uint8. Small images stand for large ones, so both flaws are slight."""
    noise = log_uniform(rng, 0.001, 0.008) * rng.standard_normal(image.shape, np.float32)
    stored = pixels.from_unit(image + noise, np.uint8)
    if rng.random() < 0.5:
        return stored
    options = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 99))]
    options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    decoded = cv2.imdecode(
        cv2.imencode(".jpg", stored[..., ::-1], options)[1], cv2.IMREAD_COLOR_RGB
    )
    return np.asarray(decoded)
