"""Image quality metrics. Each takes H x W x 3 uint8 RGB; docs/metrics.md defines them."""

from auie_jax.metrics.charts import chart
from auie_jax.metrics.colour_quality import uciqe, uciqe_hsv, uciqe_matlab
from auie_jax.metrics.features import matches
from auie_jax.metrics.image_quality import uiqm, uiqm_funie, uiqm_matlab
from auie_jax.metrics.reference import ciede2000, psnr, signed_error, ssim

__all__ = [
    "chart",
    "ciede2000",
    "matches",
    "psnr",
    "signed_error",
    "ssim",
    "uciqe",
    "uciqe_hsv",
    "uciqe_matlab",
    "uiqm",
    "uiqm_funie",
    "uiqm_matlab",
]
