"""A trained generator as a `Model`, for either head."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import filters, grids, guards, thumbnails, traces, transform
from auie_jax.enhance.model import Model, PublishedModel
from auie_jax.models.architecture import Architecture
from auie_jax.models.weights import Weights
from auie_jax.transform import Correction

# Between these levels a correction fades in. Among 3,941 UIEB and LSUI training images, the lowest
# contrast is 0.036 and the lowest chroma 0.012.
_CONTRAST = (0.008, 0.03)
_CHROMA = (0.004, 0.012)
# The same for the RMS change. Below 2 levels, a file is better untouched.
_VISIBLE = (0.008, 0.016)


def _confidence(thumbnail: jax.Array) -> jax.Array:
    """0 for a flat or a grey frame, which gives no evidence of water to remove; otherwise 1."""
    contrast = jnp.sqrt(jnp.square(thumbnail - thumbnail.mean((0, 1))).mean((0, 1)).max())
    chroma = jnp.abs(thumbnail - thumbnail.mean(-1, keepdims=True)).mean()
    return guards.ramp(contrast, _CONTRAST) * guards.ramp(chroma, _CHROMA)


@functools.partial(jax.jit, static_argnums=0)
def _generate(architecture: Architecture, params: Any, image: jax.Array) -> Any:
    from auie_jax.models.generator import Generator

    return Generator(architecture).apply({"params": params}, image[None])[0]


@traces.jit(static=(0,))
def predict(architecture: Architecture, params: Any, sample: jax.Array) -> Correction:
    """The correction for an image, from `thumbnails.sample` of it."""
    small, margins = thumbnails.view(sample, architecture.size)
    output = _generate(architecture, params, small)
    if architecture.head == "image":
        output = grids.fit(small[None], output.clip(0, 1)[None], architecture.cells)
    thumbnail = filters.shrink(small, min(architecture.size, thumbnails.SIDE))
    grid = _confidence(thumbnail) * guards.calmed(output, thumbnail)
    change = transform.of_picture(Correction(grid, thumbnail)) - thumbnail
    return Correction(
        guards.ramp(jnp.sqrt(jnp.square(change).mean()), _VISIBLE) * grid, thumbnail, margins
    )


def model(weights: Weights) -> Model:
    architecture, params = weights.architecture, jax.device_put(weights.params)

    def covers(height: int, width: int) -> bool:
        """At the size that it was trained on, the paper's head is used as the paper uses it."""
        return architecture.head == "image" and height == width == architecture.size

    return PublishedModel(
        weights.digest(),
        weights.fingerprints,
        functools.partial(predict, architecture, params),
        covers,
        lambda image: np.asarray(_generate(architecture, params, image)).clip(0, 1),
    )
