"""Fitting a map so that a colour chart comes out true."""

import numpy as np
from scipy import optimize
from skimage import color

from auie_jax import grids, subsets
from auie_jax.enhance import looks
from auie_jax.metrics.charts import COLOURS

_SCENE_COLOURS = 96
# What the rest of the picture counts for, against the chart's 1. Its colours can lie far from the
# chart's, where the fit alone would run wild.
_SCENE_WEIGHT = 0.2
_SOFT_ERROR = (
    2.0  # Beyond this CIEDE2000 an error counts linearly, so a covered patch sways little.
)


def fit(seen: np.ndarray, patches: np.ndarray, start: np.ndarray, scene: np.ndarray) -> np.ndarray:
    """The map that best takes the colours `seen`, (N, 3), to those of the numbered `patches`.

    Elsewhere in the picture, whose colours are `scene`, it stays near the map `start`.
    """
    scene = scene.reshape(-1, 3)
    darkest_first = np.argsort(scene.sum(-1), kind="stable").tolist()
    scene = scene[list(subsets.spaced(darkest_first, _SCENE_COLOURS))]
    colours, pivot = np.vstack([seen, scene]).astype(np.float32), seen.mean(0).astype(np.float32)
    aims = color.rgb2lab(np.vstack([COLOURS[patches] / 255, looks.mapped(start, scene)]))
    weights = np.repeat([1 / len(seen), _SCENE_WEIGHT / len(scene)], [len(seen), len(scene)])

    def cell_of(terms: np.ndarray) -> np.ndarray:
        cell = np.pad(terms.reshape(3, -1), ((0, 0), (0, 1))).astype(np.float32)
        return np.asarray(looks.ordered(cell, pivot))

    def residuals(terms: np.ndarray) -> np.ndarray:
        """Differences in Lab, each scaled so that its square is its share of the total error."""
        lab = color.rgb2lab(np.asarray(looks.mapped(cell_of(terms), colours), float))
        error, apart = color.deltaE_ciede2000(aims, lab), np.linalg.norm(lab - aims, axis=1)
        scale = np.sqrt(weights / (error + _SOFT_ERROR)) * (error + 1e-3) / (apart + 1e-3)
        return ((lab - aims) * scale[:, None]).ravel()

    def slopes(terms: np.ndarray) -> np.ndarray:
        return optimize.approx_fprime(terms, residuals, 1e-3)  # The map works in float32.

    first = start[:, : grids.DETAIL].ravel().astype(float)
    return cell_of(optimize.least_squares(residuals, first, slopes, ftol=1e-4, max_nfev=60).x)
