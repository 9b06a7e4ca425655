"""TIFF files, whose EXIF lives among the tags that describe the pixels."""

import itertools
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

from auie_jax import pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import record
from auie_jax.media.photo.record import EXIF_IFD, GPS_IFD, INTEROP_IFD, Photo

_XMP = 700
# The tags that stay true when the pixels change: description, camera, orientation, resolution,
# date, author, copyright, and GeoTIFF's place on the map.
_DESCRIPTIVE = (269, 270, 271, 272, 274, 282, 283, 296, 305, 306, 315, 316, 18246, 33432)
_GEOGRAPHIC = (33550, 33922, 34264, 34735, 34736, 34737)
_BANDS: dict[int, int] = {tifffile.PHOTOMETRIC.MINISBLACK: 1, tifffile.PHOTOMETRIC.RGB: 3}
_STRIP_BYTES = 1 << 20


def portable_tags(source: Image.Exif) -> Image.Exif:
    """The tags of `source` that can be moved to another file."""
    tags = Image.Exif()
    tags.update({tag: source[tag] for tag in _DESCRIPTIVE + _GEOGRAPHIC if tag in source})
    tags.update({tag: dict(source.get_ifd(tag)) for tag in (EXIF_IFD, GPS_IFD) if tag in source})
    if INTEROP_IFD in tags.get(EXIF_IFD, ()):
        tags[EXIF_IFD][INTEROP_IFD] = source.get_ifd(INTEROP_IFD)
    return tags


def read_exif(path: Path) -> bytes:
    """EXIF from a TIFF file, or from a raw file that is built as one."""
    with path.open("rb") as file:
        source = Image.Exif()
        source.load_from_fp(file)
        return portable_tags(source).tobytes()


def read(path: Path) -> Photo | None:
    """None for palette, CMYK and YCbCr of 8 bits, and for fewer bits, which Pillow converts."""
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        record.check_size(page.imagewidth, page.imagelength)
        if (
            sum(not (other.aspage().is_reduced or other.aspage().is_mask) for other in file.pages)
            > 1
        ):
            raise UserError("it has several pages, and all but one would be lost")
        bands = _BANDS.get(page.photometric)
        if page.bitspersample < 8 or (bands is None and page.bitspersample == 8):
            return None
        if bands is None or page.samplesperpixel > bands + 1:
            raise UserError("it isn't a grey or RGB photo, and its bands or depth would be lost")
        if page.dtype not in (np.uint8, np.uint16, np.float32) or page.bitspersample % 8:
            raise UserError(f"{page.bitspersample}-bit {page.dtype} samples aren't supported")
        channels = page.asarray()
        if page.axes[0] == "S":
            channels = np.ascontiguousarray(np.moveaxis(channels, 0, -1))
        if page.extrasamples == (tifffile.EXTRASAMPLE.ASSOCALPHA,):
            unit = pixels.to_unit(channels)
            straight = unit[..., :-1] / np.maximum(unit[..., -1:], 1e-6)
            channels[..., :-1] = pixels.from_unit(straight, channels.dtype)
        xmp = page.tags.valueof(_XMP, b"")
        return record.from_channels(
            channels,
            "TIFF",
            exif=read_exif(path),
            xmp=xmp.encode() if isinstance(xmp, str) else bytes(xmp),
            profile=page.iccprofile or b"",
            options={"compressed": page.compression != tifffile.COMPRESSION.NONE},
        )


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
        "SampleFormat": (3 if is_float else 1,) * samples,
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
        "XMP": photo.xmp,
        "InterColorProfile": photo.profile,
    }
    tags = portable_tags(photo.tags)
    tags.endian = "<"
    tags.update({tifffile.TIFF.TAGS[name]: value for name, value in layout.items() if value})
    with path.open("wb") as file:
        file.writelines([tags.tobytes().removeprefix(b"Exif\0\0"), *strips])
