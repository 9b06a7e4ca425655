"""What a batch is asked to do, apart from the model and its controls."""

import dataclasses

from auie_jax.media.video.encoding import Encoding


@dataclasses.dataclass(frozen=True)
class Settings:
    quality: int
    compare: bool
    consistent: bool
    encoding: Encoding
    overwrite: bool
