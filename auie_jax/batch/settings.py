"""What a batch asks of a step, apart from the model and its controls, and what it gets back."""

import dataclasses

from auie_jax.media.video.encoding import Encoding


@dataclasses.dataclass(frozen=True)
class Settings:
    quality: int
    compare: bool
    consistent: bool
    encoding: Encoding
    overwrite: bool


@dataclasses.dataclass(frozen=True)
class Result:
    """What a step reports of a file. An untouched one needed no correction, and was copied."""

    is_untouched: bool = False
    notes: list[str] = dataclasses.field(default_factory=list)
