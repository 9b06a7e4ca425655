"""The small JPEGs inside metadata, which file browsers show in the place of the photo."""

import contextlib
import io
import struct

import numpy as np
from PIL import Image, ImageOps

from auie_jax import pixels

_PREVIEW_START, _PREVIEW_LENGTH = 513, 514
_PHOTOSHOP_PREVIEW = b"8BIM\x04\x0c\0\0"
_PHOTOSHOP_HEADER = 28  # Between that resource's length and its JPEG.
_QUALITIES = (85, 70, 50, 30, 15)


def _redrawn(old: bytes, colour: np.ndarray) -> bytes | None:
    """A JPEG of `colour` with the size and the length of `old`, so that no offset moves."""
    with contextlib.suppress(OSError, ValueError, Image.DecompressionBombError):
        size = Image.open(io.BytesIO(old), formats=["JPEG"]).size
        step = max(colour.shape[1] // (4 * size[0]), 1)
        few = pixels.converted(colour[::step, ::step], np.uint8)
        picture = ImageOps.pad(Image.fromarray(few if few.shape[2] == 3 else few[..., 0]), size)
        for quality in _QUALITIES:
            picture.save(new := io.BytesIO(), "JPEG", quality=quality, optimize=True)
            if new.tell() <= len(old):
                return new.getvalue().ljust(len(old), b"\0")
    return None


def in_exif(exif: bytes, colour: np.ndarray) -> bytes:
    """EXIF whose preview shows `colour`, or else is unlinked. Nothing else in it changes."""
    data = bytearray(exif.removeprefix(b"Exif\0\0"))
    prefix, order = exif[: len(exif) - len(data)], "<" if data[:2] == b"II" else ">"

    def number(code: str, place: int) -> int:
        return int(struct.unpack_from(order + code, data, place)[0])

    with contextlib.suppress(struct.error):  # No viewer finds a preview in broken EXIF.
        link = number("I", 4) + 2 + 12 * number("H", number("I", 4))
        if second := number("I", link):
            entries = range(second + 2, second + 2 + 12 * number("H", second), 12)
            tags = {number("H", entry): number("I", entry + 8) for entry in entries}
            start = tags.get(_PREVIEW_START, 0)
            place = slice(start, start + tags.get(_PREVIEW_LENGTH, 0))
            if new := _redrawn(bytes(data[place]), colour):
                data[place] = new
            else:
                data[link : link + 4] = bytes(4)
    return prefix + bytes(data)


def in_photoshop(resources: bytes, colour: np.ndarray) -> bytes:
    """The same for Photoshop's resources, which also hold IPTC captions."""
    before, mark, rest = resources.partition(_PHOTOSHOP_PREVIEW)
    start, end = 4 + _PHOTOSHOP_HEADER, 4 + int.from_bytes(rest[:4])
    new = _redrawn(rest[start:end], colour) if mark else None
    return before + mark + rest[:start] + new + rest[end:] if new else resources
