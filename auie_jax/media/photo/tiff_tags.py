"""The tags of a TIFF or raw file that another file can take as its EXIF."""

import contextlib
from pathlib import Path

from PIL import Image

from auie_jax.media.photo.record import EXIF_IFD, GPS_IFD, INTEROP_IFD, ORIENTATION

# The tags that stay true when the pixels change: description, camera, orientation, resolution,
# date, author, copyright, IPTC, and GeoTIFF's place on the map.
_DESCRIPTIVE = (269, 270, 271, 272, 274, 282, 283, 296, 305, 306, 315, 316, 18246, 33432, 33723)
_GEOGRAPHIC = (33550, 33922, 34264, 34735, 34736, 34737, 42112)


def portable_tags(source: Image.Exif) -> Image.Exif:
    """The tags of `source` that can be moved to another file."""
    tags = Image.Exif()
    tags.update({tag: source[tag] for tag in _DESCRIPTIVE + _GEOGRAPHIC if tag in source})
    tags.update({tag: dict(source.get_ifd(tag)) for tag in (EXIF_IFD, GPS_IFD) if tag in source})
    if INTEROP_IFD in tags.get(EXIF_IFD, ()):
        tags[EXIF_IFD][INTEROP_IFD] = source.get_ifd(INTEROP_IFD)
    return tags


def read_exif(path: Path, orientation: int) -> bytes:
    """EXIF with this orientation, from a TIFF file or from a raw file that is built as one."""
    with path.open("rb") as file, contextlib.suppress(Exception):  # Pillow knows fewer TIFFs.
        source = Image.Exif()
        source.load_from_fp(file)
        source[ORIENTATION] = orientation
        return portable_tags(source).tobytes()
    tags = Image.Exif()
    tags[ORIENTATION] = orientation
    return tags.tobytes()
