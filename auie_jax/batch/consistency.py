"""One correction for a whole set of photos."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from auie_jax import grids, parallel, subsets, transform
from auie_jax.batch.photo_step import working
from auie_jax.enhance.apply import apply
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Model
from auie_jax.errors import UserError
from auie_jax.media.photo import reading
from auie_jax.transform import Correction

MOST_PHOTOS = 64  # A map has 15 numbers, and each photo costs a decode.


def _before_and_after(enhancer: Enhancer, path: Path) -> np.ndarray | None:
    try:
        correction = enhancer.model.estimate(
            working(reading.read_photo(path)).shot, enhancer.strength
        )
    except (UserError, OSError):
        return None  # It is reported when its own turn comes.
    picture = correction._replace(margins=transform.NO_MARGINS)
    return np.stack([picture.thumbnail, apply(picture.thumbnail, picture)])


def consistent(enhancer: Enhancer, paths: Sequence[Path]) -> Enhancer:
    """One map from colour to colour, the nearest to what `enhancer` does to each of the photos.

    It doesn't depend on position or surroundings, so overlapping photos still match.
    """
    look = functools.partial(_before_and_after, enhancer)
    results = (f.result() for _, f in parallel.in_order(look, subsets.spaced(paths, MOST_PHOTOS)))
    pairs = np.array([pair for pair in results if pair is not None])
    if not len(pairs):
        return enhancer
    grid = np.asarray(grids.fit(pairs[:, 0], pairs[:, 1], 1))
    fixed = Correction(grid, pairs[:, 0].mean((0, 1, 2))[None, None], dither=0.0)
    digest = hashlib.sha256(grid.round(4).tobytes()).hexdigest()[:16]
    model = Model(f"consistent-{digest}", enhancer.model.fingerprints, lambda _: fixed)
    return Enhancer(model, float(enhancer.strength > 0))
