"""Asking Pillow what a file is, without its size limit.

That limit is below real panoramas, and lifting it would lift it for the user's whole program.
"""

import contextlib
import struct
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

# These run another program, or recognise a file without decoding it. HEIF is there only if
# the user's program has registered it, and gives 8 bits.
_NO_DECODER = ("EPS", "MPEG", "BUFR", "GRIB", "HDF5", "WMF", "HEIF")


def _candidates(start: bytes, suffix: str) -> Iterator[str]:
    for load_plugins in (Image.preinit, Image.init):
        load_plugins()
        for name, (_, accept) in list(Image.OPEN.items()):
            with contextlib.suppress(IndexError, struct.error):  # Too short for a signature.
                claimed = accept(start) is True if accept else Image.EXTENSION.get(suffix) == name
                if claimed and name not in _NO_DECODER:
                    yield name


def open_image(file: BinaryIO, suffix: str = "") -> Image.Image:
    """Reads the header. `suffix` serves the few formats that have no signature."""
    file.seek(0)
    cause: Exception = ValueError("not an image")
    for name in _candidates(file.read(16), suffix):
        file.seek(0)
        try:
            return Image.OPEN[name][0](file, "")
        except Exception as error:  # Plugins turn a file down with errors of every type.
            cause = error
    raise ValueError(str(cause)) from cause


def format_of(file: BinaryIO, suffix: str) -> str | None:
    """Pillow's name for the format, or "HEIC"."""
    file.seek(0)
    start = file.read(16)
    if start.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return "TIFF"  # tifffile reads more of them than Pillow does.
    with contextlib.suppress(ValueError):
        return str(open_image(file, suffix).format).replace("MPO", "JPEG")
    if start[4:8] == b"ftyp" and start[8:11] in (b"hei", b"hev", b"mif", b"msf"):
        return "HEIC"
    return "AVIF" if start[4:11] == b"ftypavi" else None  # FFmpeg would take it for a clip.
