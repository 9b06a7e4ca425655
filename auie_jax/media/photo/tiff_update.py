"""Writing a TIFF as a copy of its original, with new strips or tiles in the place of the old.

No tag is rewritten but those that locate the pixels. So every other survives, known or not, and
so do the layout, the compression, overviews and masks.
"""

import functools
import io
import itertools
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from auie_jax import parallel, pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import tiff, tiff_pieces
from auie_jax.media.photo.record import Photo
from auie_jax.media.photo.tiff_pieces import Piece

_LAYOUT = ("photometric", "predictor", "bitspersample", "fillorder")
_LOSSY = (COMPRESSION.JPEG, COMPRESSION.WEBP)
# GDAL's note that a cloud-optimised file's blocks are in order, and how it marks that they aren't.
_IN_ORDER, _EDITED = b"KNOWN_INCOMPATIBLE_EDITION=NO\n ", b"KNOWN_INCOMPATIBLE_EDITION=YES\n"
_HEADER_BYTES = 512
_MOST_WORKERS = 6  # Each holds several copies of a piece, and a mosaic must fit in a gigabyte.
_GAP = 8  # GDAL leaves this much between the blocks of such a file.


class UnfitError(Exception):
    """The new pixels can't be stored as the old ones are."""


class Pixels(NamedTuple):
    """A page's new pixels, which `of` makes a piece at a time. No `pieces` means the whole page."""

    of: Callable[[Piece], Photo]
    pieces: Sequence[Piece] = ()


def _samples(photo: Photo, page: Any) -> np.ndarray:
    colour = photo.colour
    if photo.alpha is not None and EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        colour = pixels.from_unit(
            pixels.to_unit(colour) * pixels.to_unit(photo.alpha), colour.dtype
        )
    rest = [part for part in (photo.alpha, photo.bands) if part is not None]
    samples = np.dstack([colour, *rest]) if rest else colour
    if samples.shape[2] == 1:
        return samples[..., 0]
    return np.moveaxis(samples, 2, 0) if page.shaped[0] > 1 else samples


def _segments(photo: Photo, page: Any, compression: int, quality: int) -> list[bytes]:
    """The strips or tiles of a file that tifffile writes in the page's layout."""
    is_ycbcr = page.photometric == PHOTOMETRIC.YCBCR
    arguments: dict[str, Any] = {"level": quality} if compression in _LOSSY else {}
    if compression == COMPRESSION.JPEG and page.photometric == PHOTOMETRIC.RGB:
        arguments["outcolorspace"] = "rgb"
    memory = io.BytesIO()
    try:
        tifffile.imwrite(
            memory,
            _samples(photo, page),
            bigtiff=True,
            byteorder=page.parent.byteorder,
            photometric=PHOTOMETRIC.RGB if is_ycbcr else page.photometric,
            planarconfig=page.planarconfig if page.samplesperpixel > 1 else None,
            extrasamples=page.extrasamples or None,
            tile=(page.tilelength, page.tilewidth) if page.is_tiled else None,
            rowsperstrip=1 if tiff_pieces.is_raw(page) else page.rowsperstrip,
            bitspersample=page.bitspersample,
            compression=compression,
            compressionargs=arguments,
            predictor=page.predictor,
            subsampling=(page.subsampling or (2, 2)) if is_ycbcr else None,
            metadata=None,
        )
    except (ValueError, KeyError, NotImplementedError, RuntimeError) as error:
        raise UnfitError from error
    memory.seek(0)
    with tifffile.TiffFile(memory) as file:
        new = file.pages.first
        places = list(zip(new.dataoffsets, new.databytecounts, strict=True))
        same = all(getattr(new, name) == getattr(page, name) for name in _LAYOUT)
        same &= new.shaped[::4] == page.shaped[::4]
    if not same or new.compression != compression:
        raise UnfitError
    with memory:  # tifffile's cycles would hold it until Python next collects them.
        return [bytes(memory.getbuffer()[start : start + length]) for start, length in places]


def _first_segments(photo: Photo, page: Any, quality: int) -> tuple[int, list[bytes]]:
    """A compression that can't be written here, such as JPEG with alpha, becomes Deflate."""
    try:
        return page.compression, _segments(photo, page, page.compression, quality)
    except UnfitError:
        if "Compression" not in page.tags or tiff_pieces.is_raw(page):
            raise
    segments = _segments(photo, page, COMPRESSION.ADOBE_DEFLATE, quality)
    page.tags["Compression"].overwrite(COMPRESSION.ADOBE_DEFLATE)
    return COMPRESSION.ADOBE_DEFLATE, segments


def _numbered(page: Any, new: Pixels, quality: int) -> Iterable[tuple[int, bytes]]:
    """Every new segment, with its number in the page."""
    first, *rest = new.pieces or [tiff_pieces.whole(page)]
    compression, segments = _first_segments(new.of(first), page, quality)
    later = parallel.in_order(
        lambda piece: _segments(new.of(piece), page, compression, quality),
        rest,
        workers=min(parallel.WORKERS, _MOST_WORKERS),
    )
    results = ((piece, future.result()) for piece, future in later)
    for piece, coded in itertools.chain([(first, segments)], results):
        numbers = tiff_pieces.numbers_of(page, piece)
        if len(numbers) != len(coded):
            raise UnfitError
        yield from zip(numbers, coded, strict=True)


def _free_spans(page: Any, gap: int) -> list[list[int]]:
    """Where the old pixels lie, with neighbours joined, from the last to the first."""
    spans: list[list[int]] = []
    for start, length in sorted(zip(page.dataoffsets, page.databytecounts, strict=True)):
        if spans and start - spans[-1][1] <= gap:
            spans[-1][1] = max(start + length, spans[-1][1])
        elif length:
            spans.append([start, start + length])
    return spans[::-1]


def _store(file: Any, page: Any, segments: Iterable[tuple[int, bytes]], gap: int) -> None:
    """Fills the old pixels' room in order, and puts what doesn't fit at the end."""
    handle, free = file.filehandle, _free_spans(page, gap)
    if tiff_pieces.is_raw(page):
        for number, row in segments:
            handle.seek(page.dataoffsets[0] + number * len(row))
            handle.write(row)
        return
    offsets, lengths = list(page.dataoffsets), list(page.databytecounts)
    for number, segment in segments:
        while free and free[-1][1] - free[-1][0] < len(segment):
            free.pop()
        if free:
            handle.seek(free[-1][0])
            free[-1][0] += len(segment)
        else:
            handle.seek(0, io.SEEK_END)
        offsets[number], lengths[number] = handle.tell(), len(segment)
        if handle.tell() + len(segment) >= 2**32 and not file.is_bigtiff:
            raise UserError("its result passes the 4 GB that a TIFF holds. Save it as a BigTIFF")
        handle.write(segment)
    prefix = "Tile" if page.is_tiled else "Strip"
    for name, values in (("Offsets", offsets), ("ByteCounts", lengths)):
        page.tags[prefix + name].overwrite(values, dtype="Q" if file.is_bigtiff else "I")


def write_pages(original: Path, path: Path, pictures: Iterable[Pixels], quality: int) -> None:
    """Raises `UnfitError` if a page is in colours or a compression that can't be written."""
    shutil.copyfile(original, path)
    with path.open("rb") as start:
        place = start.read(_HEADER_BYTES).find(_IN_ORDER)
    with path.open("r+b") as copy, tifffile.TiffFile(copy, mode="r+") as file:
        pages = [page for page in tiff.pages_of(file) if not tiff.is_mask(page)]
        for new, page in zip(pictures, pages, strict=True):
            if tiff.colours_of(page):
                _store(file, page, _numbered(page, new, quality), _GAP if place >= 0 else 1)
            elif new.of(tiff_pieces.whole(page)).colour.shape[2] == 3:
                raise UnfitError
        if place >= 0:
            copy.seek(place)
            copy.write(_EDITED)


def _given(photo: Photo, _: Piece) -> Photo:
    return photo


def write(photo: Photo, path: Path, quality: int) -> None:
    pictures = (Pixels(functools.partial(_given, picture)) for picture in (photo, *photo.others))
    write_pages(photo.original, path, pictures, quality)
