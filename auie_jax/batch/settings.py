"""What a batch asks of a step, apart from the model and its controls, and what it gets back."""

import dataclasses
from collections.abc import Callable
from typing import Any

from auie_jax.media.video.encoding import Encoding

Event = dict[str, Any]  # A line of `auie enhance --json`.


@dataclasses.dataclass(frozen=True)
class Settings:
    quality: int
    compare: bool
    consistent: bool
    encoding: Encoding
    overwrite: bool
    update: bool
    report: Callable[[Event], None]


@dataclasses.dataclass(frozen=True)
class Result:
    """What a step reports of a file. An untouched one needed no correction, and was copied."""

    is_untouched: bool = False
    notes: list[str] = dataclasses.field(default_factory=list)
