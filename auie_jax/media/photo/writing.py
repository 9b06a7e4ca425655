"""Writing a photo with its metadata."""

import io
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from auie_jax import pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import tiff
from auie_jax.media.photo.record import Photo

_PNG_HEADER_BYTES = 33  # The signature and the IHDR chunk.


def _metadata(photo: Photo) -> dict[str, Any]:
    exif = photo.exif and b"Exif\0\0" + photo.exif.removeprefix(b"Exif\0\0")
    return {"exif": exif, "xmp": photo.xmp, "icc_profile": photo.profile} | photo.options


def _plain(channels: np.ndarray) -> np.ndarray:
    """Codecs want grey without a channel axis."""
    return channels[..., 0] if channels.shape[2] == 1 else channels


def _write_png(photo: Photo, path: Path) -> None:
    """Pillow can't write 16-bit colour. Its metadata chunks are spliced into libpng's file."""
    text, carrier = PngImagePlugin.PngInfo(), io.BytesIO()
    if photo.xmp:
        text.add_itxt("XML:com.adobe.xmp", photo.xmp.decode(errors="replace"))
    Image.new("RGB", (1, 1)).save(carrier, "PNG", pnginfo=text, **_metadata(photo))
    chunks = carrier.getvalue()[_PNG_HEADER_BYTES : carrier.getvalue().rindex(b"IDAT") - 4]
    encoded = memoryview(
        imagecodecs.png_encode(np.ascontiguousarray(_plain(photo.channels)), level=3)
    )
    with path.open("wb") as file:
        file.writelines([encoded[:_PNG_HEADER_BYTES], chunks, encoded[_PNG_HEADER_BYTES:]])


def _write_with_pillow(photo: Photo, path: Path, quality: int) -> None:
    if photo.alpha is not None and photo.format == "JPEG":
        raise UserError("JPEG can't keep this photo's transparency")
    image = Image.fromarray(_plain(pixels.converted(photo.channels, np.uint8)))
    image.save(path, photo.format, quality=quality, exact=True, **_metadata(photo))


def write_photo(photo: Photo, path: Path, *, quality: int) -> None:
    """Writes `photo.format`, whatever the extension of `path`. `quality` is for lossy formats."""
    if photo.format == "TIFF":
        tiff.write(photo, path)
    elif photo.colour.dtype.kind == "f":
        raise UserError("only TIFF can keep floating-point pixels")
    elif photo.format == "PNG":
        _write_png(photo, path)
    elif photo.format == "HEIC":
        from auie_jax.media.photo import heic

        heic.write(photo, path, quality)
    else:
        _write_with_pillow(photo, path, quality)
