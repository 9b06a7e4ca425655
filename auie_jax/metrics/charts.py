"""Finding a 24-patch ColorChecker, and how true its colours are."""

from collections.abc import Iterable

import cv2
import numpy as np

from auie_jax.errors import UserError
from auie_jax.metrics.checks import check

# X-Rite's sRGB values, in reading order from dark skin.
COLOURS = np.frombuffer(
    bytes.fromhex(
        "735244 c29682 627a9d 576c43 8580b1 67bdaa d67e2c 505ba6 c15a63 5e3c6c 9dbc40 e0a32e "
        "383d96 469449 af363c e7c71f bb5695 0885a1 f3f3f2 c8c8c8 a0a0a0 7a7a79 555555 343434"
    ),
    np.uint8,
).reshape(24, 3)
WHITE_PATCH = 18  # It is often blown out, or under the diver's thumb.
_SEARCH_SIDES = (1600, 800, 3200)
_RADIUS = 5  # Of the square that is read from a patch, if the patch is large enough.
_COVERED = 2  # Patches that may be hidden or shaded.
# How much of the patches' variation the chart's colours must explain. Under water they explain
# 0.85 or more. With the grid one patch out of place, they explain about half.
_LEAST_EXPLAINED = 0.7


def patch_colours(image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(24, 3) in [0, 1]: the medians at `centres`, which are shares of the width and the height."""
    places = centres * image.shape[1::-1]
    radius = int(min(np.linalg.norm(places[1] - places[0]) / 4, _RADIUS))
    places = np.rint(places).astype(int).clip(radius, np.subtract(image.shape[1::-1], radius + 1))
    squares = (image[y - radius : y + radius + 1, x - radius : x + radius + 1] for x, y in places)
    return np.array([np.median(square, axis=(0, 1)) for square in squares]) / 255


def is_in_place(seen: np.ndarray) -> bool:
    """Whether these are the chart's 24 colours in order, through some water."""
    design, kept = np.c_[COLOURS / 255, np.ones(24)], np.arange(24)
    for count in (24 - _COVERED, 24 - _COVERED):
        weights = np.linalg.lstsq(design[kept], seen[kept])[0]
        misses = np.square(design @ weights - seen).sum(-1)
        kept = np.argsort(misses)[:count]
    spread = np.square(seen[kept] - seen[kept].mean(0)).sum()
    return bool(misses[kept].sum() < (1 - _LEAST_EXPLAINED) * spread and weights[:3].sum() > 0)


def _detected(image: np.ndarray, side: int) -> np.ndarray | None:
    scale = min(side / max(image.shape[:2]), 2)
    small = cv2.resize(image[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    detector = cv2.mcc.CCheckerDetector.create()
    try:
        if not detector.process(small):
            return None
    except cv2.error:  # It asserts on some pictures that hold no chart.
        return None
    corners = np.array(detector.getBestColorChecker().getColorCharts()).reshape(24, 4, 2)
    return (corners.mean(1) + 0.5) / small.shape[1::-1]


def find(versions: Iterable[np.ndarray]) -> np.ndarray | None:
    """The patches' centres, from the first of these versions of one picture that shows them."""
    for image in versions:
        check("chart", image)
        for side in _SEARCH_SIDES[: 2 + (max(image.shape) > _SEARCH_SIDES[0])]:
            centres = _detected(image, side) if min(image.shape[:2]) >= 24 else None
            if centres is not None and is_in_place(patch_colours(image, centres)):
                return centres
    return None


def chart(image: np.ndarray, centres: np.ndarray | None = None) -> float:
    """The mean CIEDE2000 of a ColorChecker's patches but white. It is found, if not given."""
    from skimage import color  # Slow to import, and not a default metric.

    check("chart", image)
    centres = find([image]) if centres is None else centres
    if centres is None:
        raise UserError("no 24-patch ColorChecker was found")
    lab = color.rgb2lab(patch_colours(image, centres))
    errors = color.deltaE_ciede2000(color.rgb2lab(COLOURS / 255), lab)
    return float(np.delete(errors, WHITE_PATCH).mean())
