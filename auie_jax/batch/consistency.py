"""One correction for a whole set of photos."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from auie_jax import parallel, subsets, transform
from auie_jax.batch.photo_step import shot_of
from auie_jax.enhance.apply import Correction, apply
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Model
from auie_jax.errors import UserError
from auie_jax.media.photo import reading

MOST_PHOTOS = 64  # A map has 15 numbers, and each photo costs a decode.


def _before_and_after(enhancer: Enhancer, path: Path) -> np.ndarray | None:
    try:
        correction = enhancer.model.estimate(shot_of(reading.read_photo(path)), enhancer.strength)
    except (UserError, OSError):
        return None  # It is reported when its own turn comes.
    return np.stack([correction.thumbnail, apply(correction.thumbnail, correction)])


def consistent(enhancer: Enhancer, paths: Sequence[Path]) -> Enhancer:
    """One map from colour to colour, the nearest to what `enhancer` does to each of the photos.

    It doesn't depend on position or surroundings, so overlapping photos still match.
    """
    look = functools.partial(_before_and_after, enhancer)
    results = (f.result() for _, f in parallel.in_order(look, subsets.spaced(paths, MOST_PHOTOS)))
    pairs = np.array([pair for pair in results if pair is not None])
    if not len(pairs):
        return enhancer
    grid = np.asarray(transform.fit(pairs[:, 0], pairs[:, 1], 1))
    fixed = Correction(grid, np.zeros((1, 1, 3), np.float32))
    digest = hashlib.sha256(grid.round(4).tobytes()).hexdigest()[:16]
    model = Model(f"consistent-{digest}", enhancer.model.fingerprints, lambda _: fixed)
    return Enhancer(model, float(enhancer.strength > 0))
