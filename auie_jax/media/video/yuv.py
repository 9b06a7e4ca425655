"""Video frames as planes of Y, Cb and Cr, and what their values mean."""

from typing import Any

import numpy as np

BT709, BT601 = 1, 6  # ITU-T H.273's numbers.
# Matrix -> the shares of red and blue in luma.
LUMA_SHARES = {
    BT709: (0.2126, 0.0722),
    4: (0.30, 0.11),
    5: (0.299, 0.114),
    BT601: (0.299, 0.114),
    7: (0.212, 0.087),
    9: (0.2627, 0.0593),
}


def matrix_of(frame: Any) -> int:
    """An untagged video is shown as BT.709 from 720 lines up, and as BT.601 below."""
    assumed = BT709 if frame.width >= 1280 or frame.height > 576 else BT601
    return int(frame.colorspace) if frame.colorspace in LUMA_SHARES else assumed


def from_rgb(matrix: int, *, bits: int, full_range: bool) -> np.ndarray:
    """The 4 x 4 matrix that takes (R, G, B, 1) in [0, 1] to stored (Y, Cb, Cr, 1)."""
    red, blue = LUMA_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    rows = [luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)]
    step = 2 ** (bits - 8)
    scales = [2**bits - 1] * 3 if full_range else [219 * step, 224 * step, 224 * step]
    coding = np.eye(4)
    coding[:3, :3] = np.array(scales)[:, None] * rows
    coding[:3, 3] = (0 if full_range else 16 * step, 128 * step, 128 * step)
    return coding
