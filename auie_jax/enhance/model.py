"""The one interface of the networks and the classical methods."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from auie_jax import orientation, pixels, transform
from auie_jax.enhance.apply import Correction, apply


class Shot(NamedTuple):
    """An image as it is stored, with what its file says of how it shows.

    Attributes:
        rgb: H x W x 3 sRGB.
        orientation: By EXIF's numbers.
        alpha: H x W x 1, which is 0 where there is no picture.
    """

    rgb: np.ndarray
    orientation: int = 1
    alpha: np.ndarray | None = None

    def sample(self) -> np.ndarray:
        """The upright pixels that a model looks at. Transparent ones take the mean colour."""
        sample = transform.sample(self.rgb)
        if self.alpha is not None:
            hidden = transform.sample(self.alpha)[..., 0] == 0
            if not hidden.all():
                sample[hidden] = sample[~hidden].mean(0)
        return orientation.displayed(sample, self.orientation)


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
        grid, thumbnail = self.predict(shot.sample())
        return Correction(strength * np.asarray(grid), np.asarray(thumbnail))

    def correct(self, shot: Shot, strength: float) -> np.ndarray:
        """The enhanced image, stored as `shot.rgb` is."""
        # Turning the correction is far cheaper than turning the image.
        return apply(shot.rgb, self.estimate(shot, strength).stored(shot.orientation))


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
        if not self.covers(*shot.rgb.shape[:2]):
            return super().correct(shot, strength)
        upright = orientation.displayed(shot.rgb, shot.orientation)
        unit = np.ascontiguousarray(pixels.to_unit(upright).clip(0, 1))
        result = pixels.from_unit(unit + strength * (self.method(unit) - unit), shot.rgb.dtype)
        return orientation.stored(result, shot.orientation)
