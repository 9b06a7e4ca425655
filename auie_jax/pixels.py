"""Between stored pixels (uint8, uint16 or float) and float32 in [0, 1], in NumPy or JAX."""

from typing import Any

import numpy as np

_LIGHT_PIXELS = 90_000


def to_unit(pixels: Any) -> Any:
    if np.issubdtype(pixels.dtype, np.integer):
        unit = pixels.astype(np.float32)
        unit *= np.float32(1 / np.iinfo(pixels.dtype).max)
        return unit
    return pixels.astype(np.float32)


def from_unit(values: Any, dtype: Any) -> Any:
    """Clips, and rounds to the whole range of an integer type."""
    values = values.clip(0, 1)
    if np.issubdtype(dtype, np.integer):
        values *= np.iinfo(dtype).max
        values += 0.5
    return values.astype(dtype)


def converted(pixels: Any, dtype: Any) -> Any:
    """The same picture in another type."""
    return pixels if pixels.dtype == dtype else from_unit(to_unit(pixels), dtype)


def light_rows(image: np.ndarray) -> list[slice]:
    """Parts too small for OpenCV to wake its threads, which then spin, and hold up XLA's."""
    step = max(_LIGHT_PIXELS // image.shape[1], 1)
    return [slice(top, top + step) for top in range(0, len(image), step)]
