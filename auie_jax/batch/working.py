"""Between a picture as its file holds it, and as models take it."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import cv2
import numpy as np

from auie_jax.enhance import hdr
from auie_jax.enhance.model import Shot
from auie_jax.media.photo import levels, profiles
from auie_jax.media.photo.record import Photo

if TYPE_CHECKING:  # A card of photos needn't wait for FFmpeg to load.
    from auie_jax.media.video.stills import Still


@dataclasses.dataclass(frozen=True)
class Working:
    """A photo as models take it, with what is needed to store a result as the photo is stored."""

    photo: Photo
    shot: Shot
    native: np.ndarray
    white: float | None
    profile: bytes | None

    def stored(self, result: np.ndarray) -> Photo:
        """The photo itself, if the result changes nothing."""
        photo, before = self.photo, self.shot.rgb
        # Most results differ on their middle row already.
        if all(np.array_equal(result[rows], before[rows]) for rows in (len(before) // 2, ...)):
            return photo
        result = np.ascontiguousarray(result)
        if photo.colour.shape[2] == 1:
            result = cv2.cvtColor(result, cv2.COLOR_RGB2GRAY)[..., None]
        if self.profile:
            result = profiles.returned(result, before, self.native, self.profile)
        colour = levels.restored(result, photo, self.white)
        return dataclasses.replace(photo, colour=colour, profile=self.profile or photo.profile)


def working(photo: Photo, first: Working | None = None) -> Working:
    """A view of the `first` picture, such as an overview, shares its range and its profile."""
    white = (
        first.white
        if first and photo.colour.dtype == first.photo.colour.dtype
        else levels.white_of(photo)
    )
    native = levels.scaled(photo, white)
    viewer = hdr.viewer_for(photo.curve, photo.primaries)
    profile = None if viewer else profiles.working_profile(photo)
    if first and photo.colour.shape[2] == 3:
        profile = profile or first.profile
    rgb = profiles.convert(native, profile, profiles.srgb()) if profile else native
    if profile and rgb.dtype.kind == "f":
        rgb = rgb.clip(0, 1, out=rgb)  # As other types are. `stored` gives the rest back.
    turn = (first.photo if first else photo).orientation
    return Working(photo, Shot(rgb, turn, photo.hidden, viewer), native, white, profile)


def shot_of(still: Still) -> Shot:
    return Shot(still.rgb, still.orientation, viewer=hdr.viewer_for(still.curve, still.primaries))
