"""Between sRGB's coded values and linear light, in NumPy. Both are odd functions with no top."""

import numpy as np

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def to_linear(coded: np.ndarray) -> np.ndarray:
    size = np.abs(coded)
    return np.where(
        size <= 0.04045, coded / 12.92, np.copysign(((size + 0.055) / 1.055) ** 2.4, coded)
    )


def from_linear(light: np.ndarray) -> np.ndarray:
    size = np.abs(light)
    return np.where(
        size <= 0.0031308, light * 12.92, np.copysign(1.055 * size ** (1 / 2.4) - 0.055, light)
    )
