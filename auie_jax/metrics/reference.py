"""Metrics that compare an image with its reference."""

import cv2
import numpy as np

from auie_jax.metrics.checks import check
from auie_jax.similarity import SSIM_RADIUS, SSIM_SIGMA, ssim_map

MAX_PSNR = 100.0
_STRIP_PIXELS = 1 << 16  # Working in strips keeps temporaries in the cache, and memory flat.


def _strips(image: np.ndarray, overlap: int = 0) -> list[slice]:
    height, width, _ = image.shape
    rows = max(_STRIP_PIXELS // width, 64)
    return [slice(top, top + rows + overlap) for top in range(0, height - overlap, rows)]


def psnr(image: np.ndarray, reference: np.ndarray) -> float:
    """In dB, over all three channels. Capped at MAX_PSNR, which identical images score."""
    check("psnr", image, reference)
    return min(cv2.PSNR(image, reference), MAX_PSNR)


def ssim(image: np.ndarray, reference: np.ndarray) -> float:
    """Mean over channels, with an 11x11 Gaussian window (sigma 1.5) and population covariance."""
    side, inner = 2 * SSIM_RADIUS + 1, slice(SSIM_RADIUS, -SSIM_RADIUS)
    check("ssim", image, reference, least=side)

    def window(plane: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(plane, (side, side), SSIM_SIGMA)

    total, count = 0.0, 0
    for rows in _strips(image, overlap=side - 1):
        for channel in range(3):
            x, y = (pixels[rows, :, channel] * np.float32(1 / 255) for pixels in (image, reference))
            local = ssim_map(x, y, window=window)[inner, inner]
            total, count = total + float(local.sum()), count + local.size
    return total / count


def ciede2000(image: np.ndarray, reference: np.ndarray) -> float:
    """The mean CIEDE2000 colour difference, in D65 Lab."""
    from skimage import color  # Slow to import, and not a default metric.

    check("ciede2000", image, reference)
    total = sum(
        color.deltaE_ciede2000(color.rgb2lab(reference[rows]), color.rgb2lab(image[rows])).sum()
        for rows in _strips(image)
    )
    return float(total / (image.size // 3))


def signed_error(image: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The mean of image - reference in R, G and B, in 8-bit levels. Positive R is a red bias."""
    check("signed_error", image, reference)
    return np.subtract(cv2.mean(image)[:3], cv2.mean(reference)[:3])
