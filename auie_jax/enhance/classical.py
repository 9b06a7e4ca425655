"""A classical method as a `Model`."""

from collections.abc import Callable

import cv2
import numpy as np

from auie_jax import fingerprint, pixels, transform
from auie_jax.enhance.apply import Correction
from auie_jax.enhance.model import Model, PublishedModel
from auie_jax.version import __version__

# The methods keep dozens of float copies of an image, so larger ones get a fitted correction.
MAX_WHOLE_PIXELS = 4096 * 4096
_FIT_SIZE, _FIT_CELLS = 128, 16  # Each cell is then fitted to some 200 pixels.


def model(name: str, method: Callable[[np.ndarray], np.ndarray]) -> Model:
    def shrunk(image: np.ndarray, size: int) -> np.ndarray:
        return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)

    def predict(sample: np.ndarray) -> Correction:
        small = shrunk(pixels.to_unit(sample).clip(0, 1), _FIT_SIZE)
        grid = transform.fit(small[None], method(small)[None], _FIT_CELLS)
        return Correction(grid, shrunk(small, transform.THUMBNAIL))

    def covers(height: int, width: int) -> bool:
        return height * width <= MAX_WHOLE_PIXELS

    return PublishedModel(f"{name}-{__version__}", fingerprint.stack([]), predict, covers, method)
