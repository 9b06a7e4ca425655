"""A photo with everything that its file says about it."""

import contextlib
import dataclasses
import functools
import struct
from typing import Any

import numpy as np
from PIL import Image

from auie_jax.errors import UserError

MAX_PIXELS = 300_000_000
ORIENTATION, EXIF_IFD, GPS_IFD, INTEROP_IFD = 274, 34665, 34853, 40965


@dataclasses.dataclass(frozen=True)
class Photo:
    """Pixels as they are stored, not as they display.

    Attributes:
        colour: H x W x 3, or H x W x 1 for grey; uint8, uint16 or float32.
        alpha: H x W x 1 of the same type, not multiplied into `colour`.
        exif: The file's own bytes, because rewriting them would break the maker notes.
        options: What only this photo's format can keep, as Pillow's arguments to `save`.
    """

    colour: np.ndarray
    format: str
    alpha: np.ndarray | None = None
    exif: bytes = b""
    xmp: bytes = b""
    profile: bytes = b""
    options: dict[str, Any] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def tags(self) -> Image.Exif:
        tags = Image.Exif()
        with contextlib.suppress(SyntaxError, struct.error):  # Viewers ignore broken EXIF too.
            tags.load(self.exif)
        return tags

    @property
    def orientation(self) -> int:
        value = self.tags.get(ORIENTATION, 1)
        return int(value) if value in range(1, 9) else 1

    @property
    def rgb(self) -> np.ndarray:
        return self.colour if self.colour.shape[2] == 3 else self.colour.repeat(3, axis=2)

    @property
    def channels(self) -> np.ndarray:
        """Colour and alpha in one array."""
        return self.colour if self.alpha is None else np.dstack([self.colour, self.alpha])


def from_channels(channels: np.ndarray, format: str, **metadata: Any) -> Photo:
    """A photo from grey, grey and alpha, RGB or RGBA."""
    channels = np.atleast_3d(channels)
    if channels.shape[2] in (2, 4):
        return Photo(
            np.ascontiguousarray(channels[..., :-1]), format, channels[..., -1:], **metadata
        )
    return Photo(channels, format, **metadata)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{width}x{height} is past the limit of {MAX_PIXELS // 10**6} megapixels")
