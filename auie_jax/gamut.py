"""RGB spaces by ITU-T H.273's numbers, and colours that lie outside sRGB."""

from typing import Any

import numpy as np

BT709, BT2020, DISPLAY_P3 = 1, 9, 12
WHITE = (0.3127, 0.3290)
PRIMARIES = {
    BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    DISPLAY_P3: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
HDR_CURVES = {16: "PQ", 18: "HLG"}


def to_xyz(primaries: int) -> np.ndarray:
    """The matrix from linear RGB."""
    *corners, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*PRIMARIES[primaries], WHITE))
    matrix = np.transpose(corners)
    return matrix * np.linalg.solve(matrix, white)


def kept_share(before: Any, after: Any) -> Any:
    """How much of what lay outside sRGB a corrected colour keeps, for NumPy or JAX planes.

    A vivid subject keeps it all. Sand that was cyan and is now pale keeps none.
    """

    def saturation(planes: Any) -> Any:
        red, green, blue = planes
        xp = red.__array_namespace__()
        largest = xp.maximum(xp.maximum(red, green), blue)
        return (largest - xp.minimum(xp.minimum(red, green), blue)) / (abs(largest) + 1e-6) + 1e-3

    return (2 * saturation(after) / saturation(before) - 1).clip(0, 1)
