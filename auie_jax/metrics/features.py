"""How well two views of a scene can be matched, which is what photogrammetry needs."""

import cv2
import numpy as np

from auie_jax.metrics.checks import check

LONG_SIDE = 1024
_RATIO = 0.75  # Lowe's test: the best match must be this much nearer than the second.
_TOLERANCE = 1.0  # In pixels, from the epipolar line.
_LEAST = 15  # Fewer than this can fit one geometry by chance.


def _features(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = min(LONG_SIDE / max(image.shape[:2]), 1)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
    return np.array([point.pt for point in points], np.float32), descriptors


def matches(image: np.ndarray, neighbour: np.ndarray) -> float:
    """The number of SIFT matches that agree with one fundamental matrix."""
    for view in (image, neighbour):
        check("matches", view, least=16)
    (here, ours), (there, theirs) = _features(image), _features(neighbour)
    if min(len(here), len(there)) < _LEAST:
        return 0.0
    nearest = cv2.BFMatcher().knnMatch(ours, theirs, k=2)
    pairs = [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < _RATIO * b.distance]
    if len(pairs) < _LEAST:
        return 0.0
    first, second = np.transpose(pairs)
    _, agree = cv2.findFundamentalMat(here[first], there[second], cv2.FM_RANSAC, _TOLERANCE, 0.999)
    count = 0 if agree is None else int(agree.sum())
    return float(count if count >= _LEAST else 0)
