"""Reading a photo of any format. Each decoder loads only when a file needs it."""

import dataclasses
import io
from pathlib import Path

from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.media.photo import jpeg, opening, pillow, png, record
from auie_jax.media.photo.record import Photo

_WEBP_HEADER_BYTES = 1 << 16


def _with_pillow(path: Path, format: str) -> Photo:
    data = path.read_bytes()
    if format == "AVIF":
        from auie_jax.media.photo import avif

        return avif.read(data)
    if format in ("JPEG", "PNG"):
        return jpeg.read(data) if format == "JPEG" else png.read(data)
    photo = pillow.read(opening.open_image(io.BytesIO(data), path.suffix.lower()), format)
    lossless = {"lossless": b"VP8L" in data[:_WEBP_HEADER_BYTES]} if format == "WEBP" else {}
    return dataclasses.replace(photo, options=photo.options | lossless)


def _read(path: Path, kind: formats.Kind) -> Photo:
    if kind.decoder == "pillow":
        return _with_pillow(path, kind.format)
    if kind.decoder == "tiff":
        from auie_jax.media.photo import tiff

        return tiff.read(path)
    if kind.decoder == "heif":
        from auie_jax.media.photo import heic

        return heic.read(path.read_bytes())
    if kind.decoder == "raw":
        from auie_jax.media.photo import raw

        return raw.read(path)
    from auie_jax.media.video.opening import read_still

    return record.from_channels(read_still(path), "TIFF")


def read_photo(path: Path) -> Photo:
    """Raises `UserError`, which leaves naming the file to the caller."""
    try:
        kind = formats.identify(path)
        if kind is None or kind.decoder == "video":
            raise UserError(formats.UNREADABLE if kind is None else "it is a video")
        return _read(path, kind)
    except (UserError, MemoryError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:  # Decoders answer damage with errors of every type.
        raise UserError(
            f"it is damaged, or coded in a way that no decoder knows ({error})"
        ) from error
