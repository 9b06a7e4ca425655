"""Ancuti et al. (2012), the paper's FE: a white-balanced copy fused with an equalised one."""

from concurrent.futures import Executor, ThreadPoolExecutor

import cv2
import numpy as np

from auie_jax import parallel, pixels
from auie_jax.baselines import clahe

LEVELS = 5
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32) / 16
_REACH = 2  # Of that filter, in pixels.
_TOP = 2**16 - 1


def _stretch(image: np.ndarray, channel: int, tail: float) -> np.ndarray:
    """The row of an affine matrix that takes a channel's two quantiles to 0 and 1.

    They are NumPy's, of the values at 16 bits. A large image is faster to count than to sort.
    """
    ends = [-0.5 / _TOP, 1 + 0.5 / _TOP]
    counts = cv2.calcHist([image], [channel], None, [_TOP + 1], ends).astype(np.int64).cumsum()
    ranks = np.multiply((tail, 1 - tail), image.size // 3 - 1)
    below, above = (counts.searchsorted(r, "right") for r in (np.floor(ranks), np.ceil(ranks)))
    low, high = (below + (above - below) * (ranks % 1)) / _TOP
    own, constant = np.eye(4)[[channel, 3]]
    return (own - low * constant) / (high - low) if high > low else own


def _white_balance(image: np.ndarray, pool: Executor) -> np.ndarray:
    """The matrix that stretches each channel, and saturates more of one that is weakened."""
    means = np.array(cv2.mean(image)[:3]) + 1e-6
    tails = np.minimum(0.005 * means.max() / means, 0.2).tolist()
    return np.array(list(pool.map(_stretch, [image] * 3, range(3), tails)))


def _weight(lab: np.ndarray, mean: np.ndarray, rows: slice) -> np.ndarray:
    """The sum of Laplacian contrast, local contrast, saliency and exposedness, in some rows."""
    top = max(rows.start - _REACH, 0)
    planes = cv2.split(lab[top : rows.stop + _REACH])
    apart = [
        cv2.sepFilter2D(plane, -1, _BINOMIAL / 100, _BINOMIAL, delta=-centre / 100)
        for plane, centre in zip(planes, mean.tolist(), strict=True)
    ]
    lightness = planes[0] * np.float32(0.01)
    weight = np.abs(cv2.Laplacian(lightness, -1))
    cv2.accumulateSquare(lightness - apart[0] - np.float32(mean[0] / 100), weight)
    weight += cv2.magnitude(cv2.magnitude(apart[0], apart[1]), apart[2])
    weight += cv2.exp(np.square(lightness - 0.5) * (-1 / (2 * 0.25**2)))
    return weight[rows.start - top : rows.stop - top]


def _versions(image: np.ndarray, pool: Executor, strips: list[slice]) -> tuple[np.ndarray, ...]:
    """The balanced image, the equalised one's difference from it, and the share of that one."""
    balanced, difference, *labs = (np.empty_like(image) for _ in range(4))
    matrix = _white_balance(image, pool)

    def balance(rows: slice) -> np.ndarray:
        cv2.transform(image[rows], matrix).clip(0, 1, out=balanced[rows])
        return clahe.levels_of(cv2.cvtColor(balanced[rows], cv2.COLOR_RGB2Lab, labs[0][rows]))

    change = clahe.change_of(np.vstack(list(pool.map(balance, strips))))

    def equalise(rows: slice) -> np.ndarray:
        equalised = clahe.changed(labs[0][rows], change[rows])
        cv2.cvtColor(equalised, cv2.COLOR_RGB2Lab, labs[1][rows])
        np.subtract(equalised, balanced[rows], out=difference[rows])
        return np.array([cv2.sumElems(lab[rows])[:3] for lab in labs])

    means = sum(pool.map(equalise, strips), np.zeros(1)) / change.size

    def share(rows: slice) -> np.ndarray:
        first, second = map(_weight, labs, means, [rows] * 2)
        return second / (first + second)

    return balanced, difference, np.vstack(list(pool.map(share, strips)))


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


def enhance(image: np.ndarray) -> np.ndarray:
    """The two shares add to 1, so one pyramid of the difference does the work of two."""
    strips = pixels.light_rows(image)  # They keep the temporaries in the cache.
    with ThreadPoolExecutor(parallel.WORKERS) as pool:
        result, difference, *shares = _versions(np.ascontiguousarray(image), pool, strips)
        while len(shares) < LEVELS and min(shares[-1].shape) >= 2:
            shares.append(cv2.pyrDown(shares[-1]))
        planes = list(
            pool.map(lambda c: _blend(cv2.extractChannel(difference, c), shares), range(3))
        )

        def add(rows: slice) -> None:
            (result[rows] + cv2.merge([plane[rows] for plane in planes])).clip(
                0, 1, out=result[rows]
            )

        list(pool.map(add, strips))
    return result
