"""Ancuti et al. (2012), the paper's FE: a white-balanced copy fused with an equalised one."""

from concurrent.futures import Executor, ThreadPoolExecutor

import cv2
import numpy as np

from auie_jax import parallel
from auie_jax.baselines import clahe

LEVELS = 5
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32) / 16
_REACH = 2  # Of that filter, in pixels.
_TOP, _STRIP_PIXELS = 2**16 - 1, 1 << 17


def _quantiles(plane: np.ndarray, shares: tuple[float, ...]) -> list[float]:
    """As NumPy's, of the values at 16 bits. A large image is faster to count than to sort."""
    ends = [-0.5 / _TOP, 1 + 0.5 / _TOP]
    counts = cv2.calcHist([plane], [0], None, [_TOP + 1], ends).astype(np.int64).cumsum()
    ranks = np.multiply(shares, plane.size - 1)
    low, high = (counts.searchsorted(rank, "right") for rank in (np.floor(ranks), np.ceil(ranks)))
    return ((low + (high - low) * (ranks % 1)) / _TOP).tolist()


def _stretched(plane: np.ndarray, tail: float) -> np.ndarray:
    low, high = _quantiles(plane, (tail, 1 - tail))
    if high > low:
        plane -= low
        plane /= high - low
    return plane.clip(0, 1, out=plane)


def _white_balance(image: np.ndarray, pool: Executor) -> np.ndarray:
    """Stretches each channel, and saturates more of one that the water has weakened."""
    means = np.array(cv2.mean(image)[:3]) + 1e-6
    tails = np.minimum(0.005 * means.max() / means, 0.2).tolist()
    return cv2.merge(list(pool.map(_stretched, cv2.split(image), tails)))


def _weight(lab: np.ndarray, mean: np.ndarray, rows: slice) -> np.ndarray:
    """The sum of Laplacian contrast, local contrast, saliency and exposedness, in some rows."""
    top = max(rows.start - _REACH, 0)
    planes = cv2.split(lab[top : rows.stop + _REACH])
    smooth = [cv2.sepFilter2D(plane, -1, _BINOMIAL, _BINOMIAL) for plane in planes]
    lightness = planes[0] / 100
    laplacian = np.abs(cv2.Laplacian(lightness, -1))
    local = np.square(lightness - smooth[0] / 100)
    saliency = (
        np.sqrt(sum(np.square(plane - m) for plane, m in zip(smooth, mean, strict=True))) / 100
    )
    exposedness = cv2.exp(np.square(lightness - 0.5) * (-1 / (2 * 0.25**2)))
    return (laplacian + local + saliency + exposedness)[rows.start - top : rows.stop - top]


def _share(labs: list[np.ndarray], pool: Executor) -> np.ndarray:
    """The second image's. Strips keep the temporaries in the cache."""
    means = [np.array(mean[:3], np.float32) for mean in pool.map(cv2.mean, labs)]
    height, width, _ = labs[0].shape
    step = max(_STRIP_PIXELS // width, 8 * _REACH)

    def strip(top: int) -> np.ndarray:
        first, second = map(_weight, labs, means, [slice(top, top + step)] * 2)
        return second / (first + second)

    return np.vstack(list(pool.map(strip, range(0, height, step))))


def _blend(difference: np.ndarray, shares: list[np.ndarray]) -> np.ndarray:
    """Weighs each Laplacian level of a plane by the same Gaussian level of the share."""
    share, *coarser = shares
    if not coarser:
        return share * difference
    coarse, size = cv2.pyrDown(difference), share.shape[::-1]
    difference -= cv2.pyrUp(coarse, dstsize=size)
    difference *= share
    difference += cv2.pyrUp(_blend(coarse, coarser), dstsize=size)
    return difference


def _fused(balanced: np.ndarray, equalised: np.ndarray, shares: list[np.ndarray]) -> np.ndarray:
    """The two shares add to 1, so one pyramid of the difference does the work of two."""
    balanced += _blend(equalised - balanced, shares)
    return balanced.clip(0, 1, out=balanced)


def enhance(image: np.ndarray) -> np.ndarray:
    with ThreadPoolExecutor(parallel.WORKERS) as pool:
        balanced = _white_balance(image, pool)
        lab = cv2.cvtColor(balanced, cv2.COLOR_RGB2Lab)
        equalised = clahe.from_lab(lab)
        shares = [_share([lab, cv2.cvtColor(equalised, cv2.COLOR_RGB2Lab)], pool)]
        while len(shares) < LEVELS and min(shares[-1].shape) >= 2:
            shares.append(cv2.pyrDown(shares[-1]))
        return cv2.merge(
            list(pool.map(_fused, cv2.split(balanced), cv2.split(equalised), [shares] * 3))
        )
