"""Refusing an array that isn't an image."""

import numpy as np

from auie_jax.errors import UserError


def checked(image: np.ndarray) -> np.ndarray:
    image = np.asarray(image)
    if image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise UserError(f"expected an H x W x 3 RGB image, not the shape {image.shape}")
    if image.dtype.kind == "f":
        # Resampling overshoots a little. Values further out mean another scale, such as 0 to 255.
        if not (image.min() >= -0.5 and image.max() <= 1.5):
            raise UserError(f"floats must be in [0, 1], not {image.min()} to {image.max()}")
    elif image.dtype not in (np.uint8, np.uint16):
        raise UserError(f"expected uint8, uint16 or float pixels, not {image.dtype}")
    return image
