"""The one interface of the networks and the classical methods."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import cv2
import jax
import numpy as np

from auie_jax import grids, orientation, pixels, thumbnails
from auie_jax.enhance import hdr, steering
from auie_jax.enhance.apply import Place, apply, apply_coded
from auie_jax.enhance.controls import Controls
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

    def sample(self, count: int = thumbnails.LATTICE) -> np.ndarray:
        """The upright pixels that a model looks at. Hidden ones are black, and so empty."""
        sample = thumbnails.sample(self.rgb, count)
        if self.hidden is not None:
            sample[thumbnails.sample(self.hidden, count)] = 0
        if self.viewer:
            sample = self.viewer(pixels.to_unit(sample))
        return orientation.displayed(sample, self.orientation)

    def shown(self) -> np.ndarray:
        """The whole picture, upright, as 8-bit SDR."""
        rgb = self.viewer.shown(pixels.to_unit(self.rgb)) if self.viewer else self.rgb
        upright = orientation.displayed(pixels.converted(rgb, np.uint8), self.orientation)
        return np.ascontiguousarray(upright)

    def corrected(self, upright: Correction, place: Place | None = None) -> np.ndarray:
        """Turning the correction is far cheaper than turning the image.

        `place` is where these pixels lie in a larger image, which the correction is for.
        """
        correction = upright.stored(self.orientation)
        if self.viewer is None or not np.any(correction.grid):
            return apply(self.rgb, correction, place)
        planes, bits = cv2.split(self.rgb), 8 * self.rgb.itemsize
        coding = np.diag([2**bits - 1.0] * 3 + [1])
        apply_coded(planes, correction, coding=coding, bits=bits, viewer=self.viewer, place=place)
        return cv2.merge(planes)


def _steered(correction: Correction, controls: Controls, original: np.ndarray) -> Correction:
    # A weaker correction can have no new halos, and skipping the rest saves compiling it.
    if controls.only_strength and controls.strength <= 1:
        return correction
    steered = steering.steered(correction, dataclasses.asdict(controls), original)
    return correction._replace(grid=np.asarray(steered.grid))


def controlled(own: Correction, controls: Controls) -> Correction:
    """A model's own correction, as these controls make it."""
    scaled = own._replace(grid=np.float32(controls.strength) * own.grid)
    return _steered(scaled, controls, scaled.thumbnail)


def _plain_view(sample: np.ndarray) -> Correction:
    """The correction that changes nothing, with this sample's thumbnail and margins."""
    view = jax.device_get(thumbnails.kept_view(sample, thumbnails.SIDE))
    return Correction(np.zeros((grids.CELLS, grids.CELLS, 3, grids.TERMS), np.float32), *view)


@dataclasses.dataclass(frozen=True)
class Model:
    """A network, a classical method or a look.

    Attributes:
        digest: Changes whenever the results would.
        fingerprints: Of the images that it was trained on.
        predict: The correction for an image, from `Shot.sample` of it.
    """

    digest: str
    fingerprints: np.ndarray
    predict: Callable[[np.ndarray], Correction]

    def estimate(self, sample: np.ndarray, controls: Controls) -> Correction:
        """The correction of the upright image, for callers that smooth or share it."""
        own = Correction(*map(np.asarray, self.predict(sample)))
        if not np.isfinite(own.grid).all():
            raise UserError("the model's result isn't finite, so its weights are broken")
        return controlled(own, controls)

    def correct(self, shot: Shot, controls: Controls) -> np.ndarray:
        """The enhanced image, stored as `shot.rgb` is."""
        return shot.corrected(self.estimate(shot.sample(), controls))


@dataclasses.dataclass(frozen=True)
class PublishedModel(Model):
    """A method whose paper defines its result on whole images, which tables must reproduce.

    Attributes:
        covers: Whether that definition serves an image of this height and width.
        method: The definition, from and to float32 in [0, 1].
    """

    covers: Callable[[int, int], bool]
    method: Callable[[np.ndarray], np.ndarray]

    def correct(self, shot: Shot, controls: Controls) -> np.ndarray:
        if shot.viewer or shot.hidden is not None or not self.covers(*shot.rgb.shape[:2]):
            return super().correct(shot, controls)
        upright = orientation.displayed(shot.rgb, shot.orientation)
        unit = np.ascontiguousarray(pixels.to_unit(upright))
        result = self.method(unit if upright.dtype.kind == "u" else unit.clip(0, 1, out=unit))
        if controls.strength != 1:
            result = unit + controls.strength * (result - unit)
        result = pixels.from_unit(result, shot.rgb.dtype)
        if not controls.only_strength:
            before, after = (_plain_view(thumbnails.sample(image)) for image in (upright, result))
            result = apply(result, _steered(after, controls, before.thumbnail))
        return orientation.stored(result, shot.orientation)
