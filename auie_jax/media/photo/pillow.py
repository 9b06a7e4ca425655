"""Pixels and the usual metadata, for the formats that Pillow reads and writes."""

import dataclasses
import io
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from auie_jax import pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import previews, profiles, record
from auie_jax.media.photo.record import Photo

_KEPT_OPTIONS = ("dpi", "comment", "loop", "duration")
_NO_ALPHA = ("JPEG", "PPM", "PCX")


def still(image: Image.Image, format: str, decoded: np.ndarray | None = None) -> Photo:
    """The picture that `image` is at. The caller may have `decoded` its pixels already."""
    record.check_size(*image.size)
    if decoded is None:
        image.load()
    profile = image.info.get("icc_profile") or b""
    if decoded is not None:
        channels = decoded
    elif image.mode == "CMYK":
        channels, profile = (
            profiles.from_cmyk(np.asarray(image), profile),
            profile and profiles.srgb(),
        )
    elif image.mode[0] in "IF":
        channels = np.asarray(image).astype(np.float32 if image.mode == "F" else np.uint16)
    else:
        mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
        mode += "A" if image.has_transparency_data else ""
        channels = np.asarray(image if image.mode == mode else image.convert(mode))
    xmp = image.info.get("xmp") or b""
    return record.from_channels(
        channels,
        format,
        exif=image.info.get("exif") or b"",
        xmp=xmp.encode() if isinstance(xmp, str) else xmp,
        profile=profile,
        options={key: image.info[key] for key in _KEPT_OPTIONS if key in image.info},
    )


def read(image: Image.Image, format: str) -> Photo:
    """The first picture, with the rest of an animation."""
    if not (getattr(image, "is_animated", False) and image.format in Image.SAVE_ALL):
        return still(image, format)
    record.check_size(*image.size, getattr(image, "n_frames", 1))
    first, *rest = (still(frame, format) for frame in ImageSequence.Iterator(image))
    others = tuple(dataclasses.replace(frame, role="frame") for frame in rest)
    return dataclasses.replace(first, others=others)


def metadata(photo: Photo) -> dict[str, Any]:
    """Arguments for `save`."""
    exif = previews.in_exif(photo.exif.removeprefix(b"Exif\0\0"), photo.colour)
    found = {"exif": exif and b"Exif\0\0" + exif, "xmp": photo.xmp, "icc_profile": photo.profile}
    return found | photo.options


def plain(channels: np.ndarray) -> np.ndarray:
    """Codecs want grey without a channel axis."""
    return np.ascontiguousarray(channels[..., 0] if channels.shape[2] == 1 else channels)


def encode(photo: Photo, quality: int, **more: Any) -> bytes:
    """In memory: straight to a file, Pillow can miss that the disk is full."""
    if photo.alpha is not None and photo.format in _NO_ALPHA:
        raise UserError(f"{photo.format} can't keep this photo's transparency")
    frames = [photo, *photo.others]
    first, *rest = (Image.fromarray(plain(pixels.converted(f.channels, np.uint8))) for f in frames)
    options = metadata(photo) | more
    if rest:
        durations = [frame.options.get("duration", 0) for frame in frames]
        options |= {"save_all": True, "append_images": rest, "duration": durations}
        if photo.format == "GIF" and any(frame.alpha is not None for frame in frames):
            options["disposal"] = 2  # Each frame is whole, so none may show through the next.
    first.save(out := io.BytesIO(), photo.format, quality=quality, exact=True, **options)
    return out.getvalue()
