"""Writing a TIFF that has no original to follow."""

import itertools
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile

from auie_jax.media.photo.pillow import plain
from auie_jax.media.photo.record import Photo
from auie_jax.media.photo.tiff_tags import portable_tags

_STRIP_BYTES = 1 << 20


def write(photo: Photo, path: Path) -> None:
    """Pillow can't write 16-bit RGB, nor tifffile EXIF, so strips follow Pillow's tag directory."""
    channels = photo.channels.astype(photo.colour.dtype.newbyteorder("<"), copy=False)
    height, width, samples = channels.shape
    compressed, is_float = photo.options.get("compressed", True), channels.dtype.kind == "f"
    differenced = compressed and not is_float
    rows = max(_STRIP_BYTES // channels[0].nbytes, 1)

    def strip(top: int) -> bytes:
        part = np.ascontiguousarray(channels[top : top + rows])
        data = (imagecodecs.delta_encode(part, axis=1) if differenced else part).tobytes()
        return bytes(imagecodecs.deflate_encode(data, level=3)) if compressed else data

    strips = [strip(top) for top in range(0, height, rows)]
    layout = {
        "ImageWidth": width,
        "ImageLength": height,
        "BitsPerSample": (8 * channels.itemsize,) * samples,
        "SampleFormat": ({"u": 1, "i": 2, "f": 3}[channels.dtype.kind],) * samples,
        "SamplesPerPixel": samples,
        "PhotometricInterpretation": 2 if samples >= 3 else 1,
        "ExtraSamples": photo.alpha is not None and (2,),
        "PlanarConfiguration": 1,
        "Compression": 8 if compressed else 1,
        "Predictor": differenced and 2,
        "RowsPerStrip": rows,
        "StripByteCounts": tuple(map(len, strips)),
        # From the end of the directory: Pillow adds its length.
        "StripOffsets": tuple(itertools.accumulate(map(len, strips[:-1]), initial=0)),
        "GDAL_NODATA": photo.nodata is not None and f"{photo.nodata:g}",
        "XMP": photo.xmp,
        "InterColorProfile": photo.profile,
    }
    tags = portable_tags(photo.tags)
    tags.endian = "<"
    tags.update({tifffile.TIFF.TAGS[name]: value for name, value in layout.items() if value})
    with path.open("wb") as file:
        file.writelines([tags.tobytes().removeprefix(b"Exif\0\0"), *strips])
    for page in (other for other in photo.others if other.role != "view"):
        colours = "rgb" if page.colour.shape[2] == 3 else "minisblack"
        options: dict[str, Any] = {
            "append": "force",
            "compression": "zlib",
            "metadata": None,
            "iccprofile": page.profile or None,
        }
        alpha = None if page.alpha is None else ["unassalpha"]
        tifffile.imwrite(
            path,
            plain(page.channels),
            photometric=colours,
            extrasamples=alpha,
            **options,
        )
