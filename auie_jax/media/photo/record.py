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
        colour: H x W x 3, or H x W x 1 for grey, in the file's own type.
        alpha: H x W x 1 of the same type, not multiplied into `colour`.
        bands: Any further samples, such as near infrared.
        exif: The file's own bytes, because rewriting them would break the maker notes.
        options: What only this photo's format can keep, as Pillow's arguments to `save`.
        white: The value of full scale, if the file states one that isn't its type's.
        nodata: The value that marks pixels outside a mosaic.
        mask: H x W, true at further pixels that aren't part of the picture.
        curve, primaries: An HDR photo's, by ITU-T H.273's numbers.
        others: The file's other pictures.
        role: What this one is to the first: another "page", another "view" of the same scene, such
            as an overview, or the next "frame" of an animation.
        unkept: What the file holds that no output can.
        original: The file or its bytes. A writer keeps everything in it but the pixels.
    """

    colour: np.ndarray
    format: str
    alpha: np.ndarray | None = None
    bands: np.ndarray | None = None
    exif: bytes = b""
    xmp: bytes = b""
    profile: bytes = b""
    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    white: float | None = None
    nodata: float | None = None
    mask: np.ndarray | None = None
    curve: int = 0
    primaries: int = 0
    others: tuple["Photo", ...] = ()
    role: str = "page"
    unkept: tuple[str, ...] = ()
    original: Any = None

    @functools.cached_property
    def tags(self) -> Image.Exif:
        tags = Image.Exif()
        with contextlib.suppress(
            SyntaxError, struct.error, OSError, ValueError
        ):  # Viewers ignore broken EXIF too.
            tags.load(self.exif)
        return tags

    @property
    def orientation(self) -> int:
        value = self.tags.get(ORIENTATION, 1)
        return int(value) if value in range(1, 9) else 1

    @property
    def rgb(self) -> np.ndarray:
        return self.colour if self.colour.shape[2] == 3 else self.colour.repeat(3, axis=2)

    @functools.cached_property
    def hidden(self) -> np.ndarray | None:
        """H x W, true where there is no picture. None if there is picture everywhere."""
        masks = [] if self.mask is None else [self.mask]
        if self.alpha is not None:
            masks.append(self.alpha[..., 0] == 0)
        planes = np.moveaxis(self.colour, 2, 0)
        if self.nodata is not None:
            masks.append(functools.reduce(np.logical_and, planes == self.nodata))
        if self.colour.dtype.kind == "f":
            masks.append(functools.reduce(np.logical_or, ~np.isfinite(planes)))
        return functools.reduce(np.logical_or, masks) if any(map(np.any, masks)) else None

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


def check_size(width: int, height: int, count: int = 1) -> None:
    if width * height * count > MAX_PIXELS:
        size = f"{width}x{height}" + f", {count} times," * (count > 1)
        raise UserError(f"{size} is past the limit of {MAX_PIXELS // 10**6} megapixels")
