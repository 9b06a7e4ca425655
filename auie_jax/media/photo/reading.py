"""Reading a photo of any format. Each decoder loads only when a file needs it."""

import contextlib
import dataclasses
import io
from collections.abc import Iterator
from pathlib import Path

from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.media.photo import jpeg, opening, pillow, png, record
from auie_jax.media.photo.record import Photo

_WEBP_HEADER_BYTES = 1 << 16
_DEEP_PIXEL_BYTES = 8
_RAW_GROWTH, _CODED_GROWTH = 6, 30  # From a file's size to that of its pixels.


def _with_pillow(path: Path, format: str, least: int) -> Photo:
    data = path.read_bytes()
    if format == "AVIF":
        from auie_jax.media.photo import avif

        return avif.read(data)
    if format in ("JPEG", "PNG"):
        return jpeg.read(data, least) if format == "JPEG" else png.read(data)
    photo = pillow.read(opening.open_image(io.BytesIO(data), path.suffix.lower()), format)
    lossless = {"lossless": b"VP8L" in data[:_WEBP_HEADER_BYTES]} if format == "WEBP" else {}
    return dataclasses.replace(photo, options=photo.options | lossless)


def _read(path: Path, kind: formats.Kind, least: int) -> Photo:
    if kind.decoder == "pillow":
        return _with_pillow(path, kind.format, least)
    if kind.decoder == "tiff":
        from auie_jax.media.photo import tiff

        return tiff.read(path, least)
    if kind.decoder == "heif":
        from auie_jax.media.photo import heic

        return heic.read(path.read_bytes())
    if kind.decoder == "raw":
        from auie_jax.media.photo import raw

        return raw.read(path, halved=least > 0)
    from auie_jax.media.video.opening import read_still

    return record.from_channels(read_still(path), "TIFF")


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Decoders answer damage with errors of every type. This makes them a `UserError`."""
    try:
        yield
    except (UserError, MemoryError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:
        raise UserError(
            f"it is damaged, or coded in a way that no decoder knows ({error})"
        ) from error


def read_photo(path: Path, least: int = 0) -> Photo:
    """Raises `UserError`, which leaves naming the file to the caller.

    A caller that only shows the photo can give the `least` pixels that it needs on a side. It then
    gets fewer than all where that is faster.
    """
    with explained():
        kind = formats.identify(path)
        if kind is None or kind.decoder == "video":
            raise UserError(formats.UNREADABLE if kind is None else "it is a video")
        return _read(path, kind, least)


def decoded_bytes(path: Path) -> int:
    """About how much memory the photo's pixels take, from its header or else from its size."""
    with contextlib.suppress(Exception), path.open("rb") as file:
        image = opening.open_image(file, path.suffix.lower())
        if path.suffix.lower() not in formats.RAW_SUFFIXES:  # Their first picture is a preview.
            return image.width * image.height * (3 if image.format == "JPEG" else _DEEP_PIXEL_BYTES)
    is_raw = path.suffix.lower() in formats.RAW_SUFFIXES
    return path.stat().st_size * (_RAW_GROWTH if is_raw else _CODED_GROWTH)
