"""HEIC, as phones save it."""

from pathlib import Path

import numpy as np
import pillow_heif

from auie_jax.errors import UserError
from auie_jax.media.photo import profiles, record
from auie_jax.media.photo.record import Photo
from auie_jax.media.video.yuv import HDR_CURVES

_P3_PRIMARIES = 12


def read(path: Path) -> Photo:
    file = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
    record.check_size(*file.size)
    info, coding = file.info, file.info.get("nclx_profile", {})
    if curve := HDR_CURVES.get(coding.get("transfer_characteristics")):
        raise UserError(f"HDR ({curve}) isn't supported. Export the photo as SDR first")
    pillow_heif.set_orientation(info)  # The decoder has already turned the pixels upright.
    named = profiles.display_p3() if coding.get("color_primaries") == _P3_PRIMARIES else b""
    return record.from_channels(
        np.asarray(file),
        "HEIC",
        exif=info.get("exif") or b"",
        xmp=info.get("xmp") or b"",
        profile=info.get("icc_profile") or named,
    )


def write(photo: Photo, path: Path, quality: int) -> None:
    channels = photo.channels
    height, width, count = channels.shape
    mode = ("L", "LA", "RGB", "RGBA")[count - 1] + (";16" if channels.dtype == np.uint16 else "")
    file = pillow_heif.from_bytes(mode, (width, height), channels.tobytes())
    metadata = {"exif": photo.exif, "xmp": photo.xmp, "icc_profile": photo.profile}
    file.info.update({key: value for key, value in metadata.items() if value})
    file.save(path, quality=quality)
