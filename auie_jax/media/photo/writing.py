"""Writing a photo with its metadata, in its own format or in another."""

import contextlib
import dataclasses
import re
from pathlib import Path

from auie_jax import pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import jpeg, levels, pillow, png
from auie_jax.media.photo.record import Photo

# XMP that tells a viewer to look for a clip or a gain map after the picture.
_POINTERS = re.compile(
    rb"\s(GCamera:M\w+|Camera:M\w+|hdrgm:\w+)=(\"[^\"]*\"|'[^']*')"
    rb"|<(Container:Directory|GCamera:M\w+|hdrgm:\w+)\b.*?</\3>",
    re.DOTALL,
)
_OWN_RANGE = ("uint8", "uint16")


def detached(photo: Photo, format: str) -> tuple[Photo, list[str]]:
    """The photo for a new file in `format`, and notes of what its original has that this won't."""
    xmp, pointers = _POINTERS.subn(b"", photo.xmp)
    others = tuple(other for other in photo.others if other.role != "view")
    if photo.curve:
        raise UserError(
            "it is HDR, which only its own file keeps. Leave out --compare and keep its extension"
        )
    if others and format not in (photo.format, "TIFF"):
        raise UserError(f"it holds {len(others) + 1} pictures, and {format} would lose all but one")
    notes = ["its clip or gain map isn't in this copy"] * bool(pointers)
    notes += ["only its colours and alpha are in this copy"] * (photo.bands is not None)
    colour, white = photo.colour, levels.white_of(photo)
    if format != "TIFF":
        if colour.dtype.name not in _OWN_RANGE:
            raise UserError(f"only TIFF can keep {colour.dtype} pixels")
        if white and format != "PNG":  # The others have a range of their own to fill.
            colour = pixels.from_unit(colour / white, colour.dtype)
    options = photo.options if format == photo.format else {}
    changes = {"colour": colour, "options": options, "others": others, "xmp": xmp}
    return dataclasses.replace(photo, format=format, original=None, **changes), notes  # type: ignore[arg-type]


def _write_tiff(photo: Photo, path: Path, quality: int) -> None:
    from auie_jax.media.photo import tiff_new, tiff_update

    if photo.original:
        with contextlib.suppress(tiff_update.UnfitError):
            return tiff_update.write(photo, path, quality)
    return tiff_new.write(photo, path)


def _encoded(photo: Photo, quality: int) -> bytes:
    if photo.format == "JPEG" and photo.original:
        return jpeg.encode(photo, quality)
    if photo.format == "PNG":
        return png.encode(photo)
    if photo.format == "HEIC":
        from auie_jax.media.photo import heic

        return heic.encode(photo, quality)
    if photo.format == "AVIF":
        from auie_jax.media.photo import avif

        return avif.encode(photo, quality)
    return pillow.encode(photo, quality)


def write_photo(photo: Photo, path: Path, *, quality: int) -> None:
    """Writes `photo.format`, whatever the extension of `path`. `quality` is for lossy formats."""
    if photo.format == "TIFF":
        _write_tiff(photo, path, quality)
    else:
        path.write_bytes(_encoded(photo, quality))
