"""Developing camera raw files."""

import contextlib
import io
from pathlib import Path

import rawpy
from PIL import Image

from auie_jax.errors import UserError
from auie_jax.media.photo import profiles, record, tiff_tags
from auie_jax.media.photo.record import ORIENTATION, Photo

_GOPRO = "it is GoPro raw (GPR), which LibRaw can't unpack. Convert it to DNG with gpr_tools"
_OTHER = "LibRaw doesn't know this camera or compression. Convert it with Adobe DNG Converter"


def _preview_exif(raw: rawpy.RawPy) -> bytes:
    """Makers whose raw files aren't built as TIFFs keep EXIF in the preview too."""
    with contextlib.suppress(rawpy.LibRawError, OSError):
        tags = Image.open(io.BytesIO(bytes(raw.extract_thumb().data))).getexif()
        tags[ORIENTATION] = 1
        return tiff_tags.portable_tags(tags).tobytes()
    return b""


def read(path: Path, *, halved: bool = False) -> Photo:
    """Upright 16-bit sRGB, with the camera's own white balance.

    No step looks at the picture's brightness, so the files of one survey match.
    """
    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            record.check_size(raw.sizes.width, raw.sizes.height)
            colour = raw.postprocess(
                half_size=halved,
                # Without the camera's balance, LibRaw would guess one from each picture.
                use_camera_wb=min(raw.camera_whitebalance[:3]) > 0,
                no_auto_bright=True,
                adjust_maximum_thr=0,
                output_bps=16,
                gamma=(2.4, 12.92),
            )
            file.seek(0)
            is_tiff = file.read(4) in (b"II*\0", b"MM\0*")
            exif = tiff_tags.read_exif(path, 1) if is_tiff else _preview_exif(raw)
    except rawpy.LibRawError as error:
        if path.suffix.lower() == ".gpr":
            raise UserError(f"{_GOPRO} or Adobe DNG Converter") from error
        if isinstance(error, rawpy.LibRawFileUnsupportedError):
            raise UserError(_OTHER) from error
        raise
    return Photo(colour, "TIFF", exif=exif, profile=profiles.srgb())
