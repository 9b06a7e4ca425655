"""The one interface of the networks and the classical methods."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from auie_jax import orientation, pixels, thumbnails
from auie_jax.enhance import hdr
from auie_jax.enhance.apply import apply, apply_coded
from auie_jax.errors import UserError
from auie_jax.transform import Correction


class Shot(NamedTuple):
    """An image as it is stored, with what its file says of how it shows.

    Attributes:
        rgb: H x W x 3 sRGB, or HDR.
        orientation: By EXIF's numbers.
        hidden: H x W, true where there is no picture.
        viewer: For HDR pixels, which must be uint8 or uint16.
    """

    rgb: np.ndarray
    orientation: int = 1
    hidden: np.ndarray | None = None
    viewer: hdr.Viewer | None = None

    def sample(self) -> np.ndarray:
        """The upright pixels that a model looks at. Hidden ones are black, and so empty."""
        sample = thumbnails.sample(self.rgb)
        if self.hidden is not None:
            sample[thumbnails.sample(self.hidden)] = 0
        if self.viewer:
            sample = self.viewer(pixels.to_unit(sample))
        return orientation.displayed(sample, self.orientation)

    def corrected(self, upright: Correction) -> np.ndarray:
        """Turning the correction is far cheaper than turning the image."""
        correction = upright.stored(self.orientation)
        if self.viewer is None or not np.any(correction.grid):
            return apply(self.rgb, correction)
        planes, bits = cv2.split(self.rgb), 8 * self.rgb.itemsize
        coding = np.diag([2**bits - 1.0] * 3 + [1])
        apply_coded(planes, correction, coding=coding, bits=bits, viewer=self.viewer)
        return cv2.merge(planes)


@dataclasses.dataclass(frozen=True)
class Model:
    """A network or a classical method.

    Attributes:
        digest: Changes whenever the results would.
        fingerprints: Of the images that it was trained on.
        predict: The correction for an image, from `Shot.sample` of it.
    """

    digest: str
    fingerprints: np.ndarray
    predict: Callable[[np.ndarray], Correction]

    def estimate(self, shot: Shot, strength: float) -> Correction:
        """The correction of the upright image, for callers that smooth or share it."""
        correction = Correction(*map(np.asarray, self.predict(shot.sample())))
        if not np.isfinite(correction.grid).all():
            raise UserError(
                "the model's result for this picture isn't finite: its weights are broken"
            )
        return correction._replace(grid=np.float32(strength) * correction.grid)

    def correct(self, shot: Shot, strength: float) -> np.ndarray:
        """The enhanced image, stored as `shot.rgb` is."""
        return shot.corrected(self.estimate(shot, strength))


@dataclasses.dataclass(frozen=True)
class PublishedModel(Model):
    """A method whose paper defines its result on whole images, which tables must reproduce.

    Attributes:
        covers: Whether that definition serves an image of this height and width.
        method: The definition, from and to float32 in [0, 1].
    """

    covers: Callable[[int, int], bool]
    method: Callable[[np.ndarray], np.ndarray]

    def correct(self, shot: Shot, strength: float) -> np.ndarray:
        if shot.viewer or shot.hidden is not None or not self.covers(*shot.rgb.shape[:2]):
            return super().correct(shot, strength)
        upright = orientation.displayed(shot.rgb, shot.orientation)
        unit = np.ascontiguousarray(pixels.to_unit(upright).clip(0, 1))
        result = pixels.from_unit(unit + strength * (self.method(unit) - unit), shot.rgb.dtype)
        return orientation.stored(result, shot.orientation)
