"""Developing camera raw files."""

import io
from pathlib import Path

import rawpy
from PIL import Image

from auie_jax.media.photo import profiles, record, tiff
from auie_jax.media.photo.record import ORIENTATION, Photo


def read(path: Path) -> Photo:
    """Develops a raw file to upright 16-bit sRGB, with the camera's own white balance."""
    with path.open("rb") as file, rawpy.imread(file) as raw:
        record.check_size(raw.sizes.width, raw.sizes.height)
        colour = raw.postprocess(use_camera_wb=True, output_bps=16, gamma=(2.4, 12.92))
        file.seek(0)
        if file.read(4) in (b"II*\0", b"MM\0*"):
            tags = Photo(colour, "TIFF", exif=tiff.read_exif(path)).tags
        else:  # The other makers keep EXIF in the preview too.
            tags = Image.open(io.BytesIO(bytes(raw.extract_thumb().data))).getexif()
    tags[ORIENTATION] = 1
    return Photo(colour, "TIFF", exif=tiff.portable_tags(tags).tobytes(), profile=profiles.srgb())
