"""What a batch does to one photo."""

import dataclasses
from pathlib import Path

import cv2
import numpy as np

from auie_jax import orientation
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Settings
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Shot
from auie_jax.media.photo import profiles, reading, writing
from auie_jax.media.photo.record import Photo


def shot_of(photo: Photo) -> Shot:
    """The photo as models take it, in sRGB."""
    profile = profiles.working_profile(photo)
    rgb = profiles.convert(photo.rgb, profile, profiles.srgb()) if profile else photo.rgb
    return Shot(rgb, photo.orientation, photo.alpha)


def _enhanced(enhancer: Enhancer, photo: Photo) -> Photo:
    if not enhancer.strength:
        return photo
    result = enhancer.correct(shot_of(photo))
    if photo.colour.shape[2] == 1:
        result = cv2.cvtColor(result, cv2.COLOR_RGB2GRAY)[..., None]
    if profile := profiles.working_profile(photo):
        result = profiles.convert(result, profiles.srgb(), profile)
    return dataclasses.replace(photo, colour=result, profile=profile or photo.profile)


def _side_by_side(before: Photo, after: Photo) -> Photo:
    """Before on the left and after on the right, as they display."""

    def joined(*halves: np.ndarray) -> np.ndarray:
        shown = np.hstack([orientation.displayed(half, after.orientation) for half in halves])
        return np.ascontiguousarray(orientation.stored(shown, after.orientation))

    alpha = None if after.alpha is None else joined(after.alpha, after.alpha)
    return dataclasses.replace(after, colour=joined(before.colour, after.colour), alpha=alpha)


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> None:
    photo = reading.read_photo(job.source)
    result = _enhanced(enhancer, photo)
    if settings.compare:
        result = _side_by_side(photo, result)
    if job.format != photo.format:
        result = dataclasses.replace(result, format=job.format, options={})
    writing.write_photo(result, partial, quality=settings.quality)
