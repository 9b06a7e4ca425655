"""The `image -> image` function that every model and classical method becomes."""

import dataclasses

import numpy as np

from auie_jax.enhance.checks import checked
from auie_jax.enhance.controls import Controls
from auie_jax.enhance.model import Model, Shot
from auie_jax.enhance.stream import SMOOTHING_SECONDS, Stream
from auie_jax.transform import Correction


@dataclasses.dataclass(frozen=True)
class Enhancer:
    """Takes H x W x 3 RGB (uint8, uint16, or float in [0, 1]); returns that shape and type."""

    model: Model
    controls: Controls = dataclasses.field(default_factory=Controls)

    @property
    def digest(self) -> str:
        """The model's, with any controls that aren't neutral."""
        return self.model.digest + f" {self.controls}" * bool(self.controls.moved())

    def with_controls(self, **controls: float | None) -> "Enhancer":
        return Enhancer(self.model, self.controls.changed(controls))

    def __call__(
        self, image: np.ndarray, strength: float | None = None, **controls: float
    ) -> np.ndarray:
        return self.with_controls(strength=strength, **controls).correct(Shot(checked(image)))

    def correct(self, shot: Shot) -> np.ndarray:
        if self.controls == Controls(strength=0):
            return shot.rgb.copy()
        return self.model.correct(shot, self.controls)

    def estimate(self, shot: Shot) -> Correction:
        """The correction alone, for callers that smooth or share it before they apply it."""
        return self.model.estimate(shot.sample(), self.controls)

    def stream(
        self, *, fps: float = 30.0, smoothing: float = SMOOTHING_SECONDS, **controls: float
    ) -> Stream:
        """An object for the frames of a video or a live camera. See `Stream` for the options."""
        return Stream(self.model, self.controls.changed(controls), fps=fps, smoothing=smoothing)
