"""SSIM's formula, which the metric and the loss share."""

from collections.abc import Callable
from typing import Any

SSIM_SIGMA, SSIM_RADIUS = 1.5, 5


def ssim_map(x: Any, y: Any, *, window: Callable[[Any], Any]) -> Any:
    """Local SSIM of NumPy or JAX values in [0, 1], given a function that takes local means."""
    x, y = x - 0.5, y - 0.5  # Centring keeps float32 variances accurate.
    mean_x, mean_y = window(x), window(y)
    covariance = window(x * y) - mean_x * mean_y
    variances = window(x * x + y * y) - mean_x * mean_x - mean_y * mean_y
    mean_x, mean_y = mean_x + 0.5, mean_y + 0.5
    luminance = (2 * mean_x * mean_y + 0.01**2) / (mean_x * mean_x + mean_y * mean_y + 0.01**2)
    return luminance * (2 * covariance + 0.03**2) / (variances + 0.03**2)
