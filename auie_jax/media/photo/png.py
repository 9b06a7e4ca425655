"""PNG files. Pillow holds only 8 bits of colour, so deeper pixels go through libpng."""

import dataclasses
import io
from collections.abc import Iterator

import imagecodecs
from PIL import PngImagePlugin

from auie_jax import gamut
from auie_jax.media.photo import opening, pillow, previews, profiles, record
from auie_jax.media.photo.record import Photo

_SIGNATURE_BYTES, _HEADER_BYTES = 8, 33
_DEPTH = 24  # The place of the header's bit depth.
# The pixels, and the chunks whose layout depends on how those are stored.
_OF_PIXELS = b"IHDR PLTE IDAT IEND tRNS bKGD hIST sBIT sPLT acTL fcTL fdAT iDOT".split()
_LEVEL = 3  # Most of the saving, at a third of the default's time.


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    place = _SIGNATURE_BYTES
    while place + 12 <= len(data):
        kind, end = data[place + 4 : place + 8], place + 8 + int.from_bytes(data[place : place + 4])
        if kind == b"IEND":
            return
        if kind not in _OF_PIXELS:
            yield kind, data[place + 8 : end]
        place = end + 4


def read(data: bytes) -> Photo:
    photo = pillow.read(opening.open_image(io.BytesIO(data)), "PNG")
    if data[_DEPTH] == 16 and not photo.others:
        deep = record.from_channels(imagecodecs.png_decode(data), "PNG")
        photo = dataclasses.replace(photo, colour=deep.colour, alpha=deep.alpha)
    chunks = dict(_chunks(data))
    primaries, curve = chunks.get(b"cICP", b"").ljust(2, b"\0")[:2]
    if curve in gamut.HDR_CURVES:
        photo = dataclasses.replace(photo, curve=curve, primaries=primaries)
    is_managed = data[_DEPTH] == 16 and b"sRGB" in chunks
    white = 65535 if is_managed and not photo.others else None
    profile = photo.profile or profiles.named(primaries)
    return dataclasses.replace(photo, profile=profile, white=white, original=data)


def _described(photo: Photo) -> bytes:
    """A tiny PNG with the photo's metadata, which Pillow knows how to store."""
    text = PngImagePlugin.PngInfo()
    if photo.xmp:
        text.add_itxt("XML:com.adobe.xmp", photo.xmp.decode(errors="replace"))
    dot = dataclasses.replace(photo, colour=photo.colour[:1, :1], alpha=None, others=())
    return pillow.encode(dot, 0, pnginfo=text)


def encode(photo: Photo) -> bytes:
    chunks = list(_chunks(photo.original or _described(photo)))
    has_space = {b"iCCP", b"cICP"} & {kind for kind, _ in chunks}
    if photo.profile and not has_space:  # The photo was Adobe RGB by its EXIF alone.
        chunks += [chunk for chunk in _chunks(_described(photo)) if chunk[0] == b"iCCP"]
    if photo.others:
        bare = dataclasses.replace(
            photo, exif=b"", profile=b"", options=photo.options | {"dpi": None}
        )
        coded = pillow.encode(bare, 0)
    else:
        coded = bytes(imagecodecs.png_encode(pillow.plain(photo.channels), level=_LEVEL))
    out = io.BytesIO()
    out.write(coded[:_HEADER_BYTES])
    for kind, body in chunks:
        PngImagePlugin.putchunk(
            out, kind, previews.in_exif(body, photo.colour) if kind == b"eXIf" else body
        )
    out.write(memoryview(coded)[_HEADER_BYTES:])
    return out.getvalue()
