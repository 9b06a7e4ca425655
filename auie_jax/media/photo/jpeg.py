"""JPEG files: new pixels between the original's own metadata and whatever follows its picture.

Phones put a motion photo's clip and an HDR gain map after the picture. The clip is found from the
file's end, and the gain map through the multi-picture index (CIPA DC-007), which is updated.
"""

import contextlib
import dataclasses
import io
import re
import struct
from typing import NamedTuple

import imagecodecs
import numpy as np
from PIL import JpegImagePlugin

from auie_jax.errors import UserError
from auie_jax.media.photo import opening, pillow, previews, record
from auie_jax.media.photo.record import Photo

_START, _END = b"\xff\xd8", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_JFIF, _EXIF, _PHOTOSHOP, _ADOBE, _COMMENT = 0xE0, 0xE1, 0xED, 0xEE, 0xFE
_INDEX, _ENTRIES_TAG = b"MPF\0", 0xB002
_VIEW_CLASSES = (1, 2)  # Large previews; stereo and panorama frames.
_PROFILE, _PROFILE_MARKER, _PROFILE_CHUNK = b"ICC_PROFILE\0", 0xE2, 65519
_SUBSAMPLING = ("444", "422", "420")  # By Pillow's numbers.
_FILLER = bytes(range(1, 255))


class _Segment(NamedTuple):
    marker: int
    start: int
    end: int
    body: bytes

    def __bytes__(self) -> bytes:
        return struct.pack(">BBH", 0xFF, self.marker, len(self.body) + 2) + self.body

    @property
    def is_metadata(self) -> bool:
        return _JFIF <= self.marker <= 0xEF or self.marker == _COMMENT

    @property
    def describes_pixels(self) -> bool:
        return self.marker == _ADOBE or self.body.startswith(_PROFILE)


class _Entry(NamedTuple):
    """A picture in the index. `place` is that of its size and offset, in the segment's body."""

    place: int
    start: int
    end: int
    is_view: bool


def _layout(data: bytes) -> tuple[list[_Segment], int | None]:
    """The first picture's segments, and its end, if that is marked."""
    segments, place = list[_Segment](), 2
    while found := _MARKER.search(data, place):
        if found[0] == _END:
            return segments, found.end()
        place = found.end() + max(int.from_bytes(data[found.end() : found.end() + 2]), 2)
        segments.append(_Segment(found[0][1], found.start(), place, data[found.end() + 2 : place]))
    return segments, None


def _index(data: bytes, segments: list[_Segment]) -> tuple[_Segment | None, str, list[_Entry]]:
    """The multi-picture segment, its byte order, and the pictures that it lists."""
    for segment in (s for s in segments if s.body.startswith(_INDEX)):
        table, order = segment.body[4:], "<" if segment.body[4:6] == b"II" else ">"
        with contextlib.suppress(struct.error, KeyError):
            (first,) = struct.unpack_from(order + "I", table, 4)
            (count,) = struct.unpack_from(order + "H", table, first)
            rows = struct.iter_unpack(order + "HHII", table[first + 2 : first + 2 + 12 * count])
            length, at = {tag: values for tag, _, *values in rows}[_ENTRIES_TAG]
            entries = []
            for place in range(at, at + length, 16):
                kind, size, offset = struct.unpack_from(order + "III", table, place)
                start = offset and segment.start + 8 + offset
                is_view = (kind >> 16) & 0xFF in _VIEW_CLASSES and data.startswith(_START, start)
                entries.append(_Entry(place + 8, start, start + size, bool(start) and is_view))
            return segment, order, entries
    return None, ">", []


def _decoded(data: bytes, least: int) -> Photo:
    image = opening.open_image(io.BytesIO(data))
    record.check_size(*image.size)
    if least:
        image.draft(None, (least, least))
    # Pillow would hold each pixel in four bytes, and copy them twice on the way to an array.
    is_direct = image.mode == "RGB" and not least
    direct = imagecodecs.jpeg8_decode(data, outcolorspace="rgb") if is_direct else None
    photo = pillow.still(image, "JPEG", direct)
    options = photo.options | {"subsampling": max(JpegImagePlugin.get_sampling(image), 0)}
    return dataclasses.replace(photo, options=options)


def _picture(data: bytes, end: int | None, least: int = 0) -> Photo:
    """Some cameras leave out the end marker. Only missing pixels make a file damaged."""
    coded = data if end is None else data[: end - 2]
    photo = _decoded(coded + _END if end is None else data, least)
    # The decoder paints what it has no data for grey. Pixels that it has data for don't change
    # when more bytes follow.
    is_suspect = end is None or (photo.colour[-1, -1] == 128).all()
    if is_suspect and not np.array_equal(
        photo.colour, _decoded(coded + _FILLER + _END, least).colour
    ):
        raise UserError("it is damaged: part of the picture is missing")
    return dataclasses.replace(photo, original=data)


def read(data: bytes, least: int = 0) -> Photo:
    """`least` is as for `reading.read_photo`."""
    segments, end = _layout(data)
    if least:
        return _picture(data, end, least)
    photo, views = _picture(data, end), []
    for entry in (entry for entry in _index(data, segments)[2] if entry.is_view):
        part = data[entry.start : entry.end]
        with contextlib.suppress(UserError, OSError, ValueError):  # Then it is kept as it is.
            view = _picture(part, _layout(part)[1])
            views.append(dataclasses.replace(view, role="view"))
    return dataclasses.replace(photo, others=tuple(views))


def _refreshed(segment: _Segment, colour: np.ndarray) -> _Segment:
    if segment.marker == _EXIF and segment.body.startswith(b"Exif\0\0"):
        return segment._replace(body=previews.in_exif(segment.body, colour))
    if segment.marker == _PHOTOSHOP:
        return segment._replace(body=previews.in_photoshop(segment.body, colour))
    return segment


def _pixels(photo: Photo, quality: int) -> list[bytes]:
    """The profile's segments and the coded picture, from after the encoder's own header."""
    starts = range(0, len(photo.profile), _PROFILE_CHUNK)
    bodies = (
        _PROFILE + bytes([number, len(starts)]) + photo.profile[start : start + _PROFILE_CHUNK]
        for number, start in enumerate(starts, 1)
    )
    subsampling = _SUBSAMPLING[photo.options["subsampling"]]
    data = imagecodecs.jpeg8_encode(pillow.plain(photo.colour), quality, subsampling=subsampling)
    profile = (bytes(_Segment(_PROFILE_MARKER, 0, 0, body)) for body in bodies)
    return [*profile, bytes(data[4 + int.from_bytes(data[4:6]) :])]


def encode(photo: Photo, quality: int) -> bytes:
    """`photo.original`, with new pixels."""
    data = photo.original
    segments, end = _layout(data)
    end = end or len(data)
    index, order, entries = _index(data, segments)
    kept = [s for s in segments if s.is_metadata and not s.describes_pixels]
    header = [_START, *(bytes(_refreshed(segment, photo.colour)) for segment in kept)]
    out = bytearray().join([*header, *_pixels(photo, quality)])

    views = {view.original: view for view in photo.others}
    moved = [(entry, 0, len(out)) for entry in entries if not entry.start]
    for entry in sorted(entries, key=lambda entry: entry.start):
        if entry.start >= end and entry.start < len(data):
            part = data[entry.start : entry.end]
            part = encode(views[part], quality) if part in views else part
            out += data[end : entry.start]
            moved.append((entry, len(out), len(part)))
            out, end = out + part, entry.end
    out += data[end:]
    if index:
        body = sum(map(len, header[: kept.index(index) + 1])) + 4
        for entry, start, size in moved:
            struct.pack_into(
                order + "II", out, body + entry.place, size, start and start - body - 4
            )
    return bytes(out)
