"""Telling what a file is, and what it will be written as. The decoders decide, not the name."""

import mimetypes
from pathlib import Path
from typing import NamedTuple

# To Pillow's name for the format.
PHOTO_SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIC"),
    ".png": "PNG",
    ".webp": "WEBP",
    ".bmp": "BMP",
    ".avif": "AVIF",
}
# To FFmpeg's name for the container.
VIDEO_SUFFIXES = {
    **dict.fromkeys((".mp4", ".m4v"), "mp4"),
    **dict.fromkeys((".ts", ".mts", ".m2ts"), "mpegts"),
    **dict.fromkeys((".mpg", ".mpeg", ".vob"), "vob"),
    **dict.fromkeys((".wmv", ".asf"), "asf"),
    ".mov": "mov",
    ".mkv": "matroska",
    ".webm": "webm",
    ".avi": "avi",
    ".flv": "flv",
}
SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
RAW_SUFFIXES = frozenset(
    [
        ".3fr",
        ".arw",
        ".cr2",
        ".cr3",
        ".crw",
        ".dcr",
        ".dng",
        ".erf",
        ".fff",
        ".gpr",
        ".iiq",
        ".kdc",
        ".mef",
        ".mos",
        ".mrw",
        ".nef",
        ".nrw",
        ".orf",
        ".ori",
        ".pef",
        ".raf",
        ".raw",
        ".rw2",
        ".rwl",
        ".sr2",
        ".srf",
        ".srw",
        ".x3f",
    ]
)
_OTHER_MEDIA = (".360", ".braw", ".insp", ".insv", ".jxl", ".mxf", ".r3d")
UNREADABLE = "it is damaged or cut off, or in a format that no decoder here knows"
_TYPES = mimetypes.types_map  # Python's own table.
_ALWAYS_KEPT = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF")
_KEPT_AT_8_BITS = ("PPM", "TGA", "JPEG2000", "PCX", "SGI", "QOI")  # Pillow writes no more.
# Containers that stay what they are. Others hold few codecs, or no timestamps.
_MUXERS = {"mpegts": "mpegts", "mpeg": "vob", "asf": "asf", "avi": "avi", "flv": "flv"}


class Kind(NamedTuple):
    """How a file is read and written.

    Attributes:
        decoder: "pillow", "tiff", "heif", "raw", "ffmpeg" for a still, or "video".
        format: The output's.
        suffix: The output's, if the file can't be written in its own format.
    """

    decoder: str
    format: str
    suffix: str = ""


class NoPictureError(Exception):
    """The file plays, but has no picture."""


def is_video(format: str) -> bool:
    return format in VIDEO_SUFFIXES.values()


def looks_like_media(path: Path) -> bool:
    """Whether its owner would take it for a photo or a video, going by its name."""
    suffix = path.suffix.lower()
    named = _TYPES.get(suffix, "").startswith(("image/", "video/"))
    return (named and suffix != ".svg") or suffix in (*SUFFIXES, *RAW_SUFFIXES, *_OTHER_MEDIA)


def _by_ffmpeg(path: Path, start: bytes) -> tuple[Kind, int] | None:
    """Also gives the bits of a sample."""
    from auie_jax.media.video import opening

    found = opening.probe(path)
    if found is None:
        return None
    if not found.bits:
        raise NoPictureError
    if found.container == "image2" or found.container.endswith("_pipe"):
        kind = Kind("ffmpeg", "TIFF", ".tif")
    elif found.container.startswith("mov"):
        kind = Kind("video", "mp4" if start[4:8] == b"ftyp" and start[8:10] != b"qt" else "mov")
    elif found.container.startswith("matroska"):
        kind = Kind("video", "webm" if b"webm" in start else "matroska")
    elif found.container in _MUXERS:
        kind = Kind("video", _MUXERS[found.container])
    elif found.container in ("mxf", "dv"):  # Editors' formats, and editors don't open Matroska.
        kind = Kind("video", "mov", ".mov")
    else:
        kind = Kind("video", "matroska", ".mkv")
    return kind, found.bits


def identify(path: Path) -> Kind | None:
    """None if no decoder knows the file. Raises `NoPictureError`."""
    from auie_jax.media.photo import opening

    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start, name = file.read(64), opening.format_of(file, suffix)
    if suffix in RAW_SUFFIXES and name != "JPEG":
        return Kind("raw", "TIFF", ".tif")  # Most raw files start as a TIFF does.
    if name in ("TIFF", "HEIC"):
        return Kind("tiff" if name == "TIFF" else "heif", name)
    if name in _ALWAYS_KEPT and suffix not in (".mjpg", ".mjpeg"):
        return Kind("pillow", name)
    kind, bits = _by_ffmpeg(path, start) or (None, 8)
    if name and bits <= 8 and not (kind and kind.decoder == "video"):
        return Kind("pillow", name) if name in _KEPT_AT_8_BITS else Kind("pillow", "TIFF", ".tif")
    return kind
