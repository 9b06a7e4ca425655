"""A classical method as a `Model`."""

from collections.abc import Callable

import jax
import numpy as np

from auie_jax import filters, fingerprint, grids, thumbnails
from auie_jax.enhance.model import Model, PublishedModel
from auie_jax.transform import Correction

# The methods keep dozens of float copies of an image, so larger ones get a fitted correction.
MAX_WHOLE_PIXELS = 4096 * 4096
_FIT_SIZE = 128  # Each cell is then fitted to some 200 pixels.
_REVISION = "0.1.0"  # The release that last changed a method's results. Ledgers hold it.


def model(name: str, method: Callable[[np.ndarray], np.ndarray]) -> Model:
    def predict(sample: np.ndarray) -> Correction:
        small, margins = jax.device_get(thumbnails.kept_view(sample, _FIT_SIZE))
        grid = grids.fit(small[None], method(small)[None], grids.CELLS)
        return Correction(grid, filters.shrink(small, thumbnails.SIDE), margins)

    def covers(height: int, width: int) -> bool:
        return height * width <= MAX_WHOLE_PIXELS

    return PublishedModel(f"{name}-{_REVISION}", fingerprint.stack([]), predict, covers, method)
