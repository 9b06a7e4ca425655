"""How well two views of a scene can be matched, which is what photogrammetry needs."""

from collections.abc import Iterator

import cv2
import numpy as np

from auie_jax.metrics.checks import check

LONG_SIDE = 1024
_RATIO = 0.75  # Lowe's test: the best match must be this much nearer than the second.
_TOLERANCE = 1.0  # In pixels, from the epipolar line.
_ROWS = 256
_LEAST = 15  # Fewer than this can fit one geometry by chance.


def _features(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = min(LONG_SIDE / max(image.shape[:2]), 1)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
    return np.array([point.pt for point in points], np.float32), descriptors


def _distinct(ours: np.ndarray, theirs: np.ndarray) -> Iterator[tuple[int, int]]:
    """The pairs that pass the ratio test. A matrix product is many times faster than OpenCV."""
    lengths = np.square(theirs).sum(1)
    for start in range(0, len(ours), _ROWS):
        some = ours[start : start + _ROWS]
        squares = (-2 * some) @ theirs.T  # Exact, since descriptors are small whole numbers.
        squares += lengths
        rows, nearest, own = np.arange(len(some)), squares.argmin(1), np.square(some).sum(1)
        best = squares[rows, nearest] + own
        squares[rows, nearest] = np.inf
        passed = np.flatnonzero(best < _RATIO**2 * (squares.min(1) + own))
        yield from zip(start + passed, nearest[passed], strict=True)


def matches(image: np.ndarray, neighbour: np.ndarray) -> float:
    """The number of SIFT matches that agree with one fundamental matrix."""
    for view in (image, neighbour):
        check("matches", view, least=16)
    (here, ours), (there, theirs) = _features(image), _features(neighbour)
    if min(len(here), len(there)) < _LEAST:
        return 0.0
    pairs = list(_distinct(ours, theirs))
    if len(pairs) < _LEAST:
        return 0.0
    first, second = np.transpose(pairs)
    _, agree = cv2.findFundamentalMat(here[first], there[second], cv2.FM_RANSAC, _TOLERANCE, 0.999)
    count = 0 if agree is None else int(agree.sum())
    return float(count if count >= _LEAST else 0)
