"""Reading a photo of any supported format."""

import dataclasses
import struct
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import Image, JpegImagePlugin

from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.media.photo import profiles, record, tiff
from auie_jax.media.photo.record import ORIENTATION, Photo


def _open(file: BinaryIO, kind: str) -> Image.Image:
    """`Image.open` without its size limit, which is below real panoramas and is process-wide."""
    Image.init() if kind in ("WEBP", "TIFF") else Image.preinit()
    return Image.OPEN[kind][0](file, "")


def _options(image: Image.Image, start: bytes) -> dict[str, Any]:
    options: dict[str, Any] = {
        key: image.info[key] for key in ("dpi", "comment") if key in image.info
    }
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        # Captions and keywords, as Lightroom and Photoshop store them.
        iptc = [data for marker, data in image.applist if marker == "APP13"]
        options["extra"] = b"".join(b"\xff\xed" + struct.pack(">H", len(d) + 2) + d for d in iptc)
        options["subsampling"] = max(JpegImagePlugin.get_sampling(image), 0)
    if image.format == "WEBP":
        options["lossless"] = b"VP8L" in start
    return options


def _read_with_pillow(path: Path, kind: str) -> Photo:
    with path.open("rb") as file, _open(file, kind) as image:
        record.check_size(*image.size)
        if kind in ("PNG", "WEBP") and getattr(image, "is_animated", False):
            raise UserError("it is animated, and all frames but one would be lost")
        file.seek(0)
        start = file.read(1 << 16)
        image.load()
        profile = image.info.get("icc_profile") or b""
        if kind == "PNG" and start[24] == 16:  # Pillow would quietly keep 8 of the bits.
            channels = imagecodecs.png_decode(path.read_bytes())
        elif image.mode == "CMYK" and profile[16:20] == b"CMYK":
            channels = profiles.convert(np.asarray(image), profile, profiles.srgb(), space="cmyk")
            profile = profiles.srgb()
        else:
            mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
            mode += "A" if image.has_transparency_data else ""
            channels = np.asarray(image if image.mode == mode else image.convert(mode))
        xmp = image.info.get("xmp") or b""
        photo = record.from_channels(
            channels,
            kind,
            exif=image.info.get("exif") or b"",
            xmp=xmp.encode() if isinstance(xmp, str) else xmp,
            profile=profile,
            options=_options(image, start),
        )
    if kind != "TIFF":
        return photo
    tags = dataclasses.replace(photo, exif=tiff.read_exif(path)).tags
    tags[ORIENTATION] = 1  # Pillow turns a TIFF upright as it loads.
    return dataclasses.replace(photo, exif=tiff.portable_tags(tags).tobytes())


def read_photo(path: Path) -> Photo:
    """Raises `UserError`, which leaves naming the file to the caller."""
    try:
        kind = formats.identify(path)
        if kind == formats.RAW:
            from auie_jax.media.photo import raw  # Each decoder loads only when it is needed.

            return raw.read(path)
        if kind == "HEIC":
            from auie_jax.media.photo import heic

            return heic.read(path)
        if kind is None or kind not in formats.PHOTO_SUFFIXES.values():
            raise UserError("it isn't a photo in a supported format")
        return (tiff.read(path) if kind == "TIFF" else None) or _read_with_pillow(path, kind)
    except (UserError, MemoryError, PermissionError):
        raise
    except Exception as error:  # Decoders answer damage with errors of every type.
        raise UserError(f"it is damaged or cut off ({error})") from error
