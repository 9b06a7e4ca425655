"""The measures of true colour and of damage. All take 8-bit sRGB; docs/quality.md defines them."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from auie_jax.metrics import psnr

Enhance = Callable[[np.ndarray], np.ndarray]
LONG_SIDE = 512
CHANGED_DB, CORRECTED_DB = 30, 25
_SMOOTH_WINDOW, _SMOOTH_LEVELS = 15, 2.0
_FADE_FRAMES = 30


def is_clipped(before: np.ndarray, after: np.ndarray) -> bool:
    newly = ((after == 0) & (before > 8)) | ((after == 255) & (before < 247))
    return bool(newly.any(-1).mean() > 0.01)


def _pasted(enhance: Enhance, image: np.ndarray, patch: np.ndarray, at: float) -> np.ndarray:
    """What becomes of a grey patch, pasted at this share of the diagonal of a 1024 x 768 copy."""
    picture = cv2.resize(image, (1024, 768), interpolation=cv2.INTER_LINEAR)
    top, left = round(768 * at), round(1024 * at)
    window = np.s_[top : top + len(patch), left : left + len(patch)]
    picture[window] = patch[..., None]
    return enhance(picture)[window].reshape(-1, 3).astype(int)


def reversal(enhance: Enhance, image: np.ndarray, at: float = 0.5) -> int:
    """The furthest that any channel falls back along a ramp of greys, in levels."""
    ramp = _pasted(enhance, image, np.linspace(0, 255, 64).round().reshape(8, 8), at)
    return int((np.maximum.accumulate(ramp) - ramp).max())


def tints_white(enhance: Enhance, image: np.ndarray) -> bool:
    return bool(_pasted(enhance, image, np.full((16, 16), 255), 0.5).min() < 235)


def water_area(image: np.ndarray) -> np.ndarray | None:
    """The pixels of open water, or None if the picture shows too little."""
    grey, window = image.mean(-1, dtype=np.float32), (_SMOOTH_WINDOW,) * 2
    variance = cv2.blur(grey * grey, window) - np.square(cv2.blur(grey, window))
    cast = image[..., 1:].max(-1).astype(int) - image[..., 0]
    area = (variance < _SMOOTH_LEVELS**2) & (cast > 30)
    return area if area.mean() >= 0.1 else None


def spoils_water(before: np.ndarray, after: np.ndarray) -> bool:
    if (area := water_area(before)) is None:
        return False
    old, new = before[area].astype(int), after[area].astype(int)
    pink = (new[:, 0] > new[:, 1] + 8).mean() > 0.1
    return bool(pink or np.ptp(new, axis=1).mean() < min(20, np.ptp(old, axis=1).mean() / 3))


def framed(enhance: Enhance, image: np.ndarray, level: int) -> tuple[float, int]:
    """In a margin of this level: the picture's dB from its unframed result; the margin's move."""
    side = image.shape[1] // 6
    result = enhance(np.pad(image, ((side, side), (side, side), (0, 0)), constant_values=level))
    picture = result[side:-side, side:-side].copy()
    result[side:-side, side:-side] = level
    return psnr(picture, enhance(image)), int(np.abs(result.astype(int) - level).max())


def overshoot(stream: Any, image: np.ndarray) -> float:
    """In a second's fade from black, how far a channel's mean rises above where it settles."""
    shares = np.minimum(np.arange(5 * _FADE_FRAMES) / _FADE_FRAMES, 1)
    means = [cv2.mean(stream(cv2.convertScaleAbs(image, alpha=share)))[:3] for share in shares]
    return float((np.array(means) - means[-1]).max())
