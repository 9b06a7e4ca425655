"""The `image -> image` function that every model and classical method becomes."""

import dataclasses

import numpy as np

from auie_jax.enhance.checks import checked
from auie_jax.enhance.controls import check_strength
from auie_jax.enhance.model import Model, Shot
from auie_jax.enhance.stream import Stream
from auie_jax.transform import Correction


@dataclasses.dataclass(frozen=True)
class Enhancer:
    """Takes H x W x 3 RGB (uint8, uint16, or float in [0, 1]); returns that shape and type."""

    model: Model
    strength: float = 1.0

    def __post_init__(self) -> None:
        check_strength(self.strength)

    def __call__(self, image: np.ndarray, strength: float | None = None) -> np.ndarray:
        if strength is not None:
            return dataclasses.replace(self, strength=strength)(image)
        return self.correct(Shot(checked(image)))

    def correct(self, shot: Shot) -> np.ndarray:
        return self.model.correct(shot, self.strength) if self.strength else shot.rgb.copy()

    def estimate(self, image: np.ndarray) -> Correction:
        """The correction alone, for callers that smooth or share it before they `apply` it."""
        return self.model.estimate(Shot(checked(image)), self.strength)

    def stream(self, **options: float) -> Stream:
        """An object for the frames of a video or a live camera. See `Stream` for the options."""
        return Stream(self.estimate, **options)
