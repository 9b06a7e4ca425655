"""Reading TIFF files, with their pages, overviews and masks."""

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from auie_jax import parallel, pixels
from auie_jax.errors import UserError
from auie_jax.media.photo import opening, pillow, profiles, record, tiff_pieces, tiff_tags
from auie_jax.media.photo.record import ORIENTATION, Photo

_XMP, _LARGEST, _NODATA = 700, 281, 42113
MAX_MOSAIC_PIXELS = 50 * 10**9
_MOSAIC_PIXELS = 4096 * 4096  # Up to this, the classical methods need the whole picture.
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


def pages_of(file: tifffile.TiffFile) -> list[Any]:
    """Every page, each followed by those that hang from it, as overviews may."""
    pages = [page.aspage() for page in file.pages]
    return [inner.aspage() for page in pages for inner in (page, *(page.pages or ()))]


def is_mask(page: Any) -> bool:
    return bool(page.is_mask or page.photometric == PHOTOMETRIC.MASK)


def colours_of(page: Any) -> int:
    """How many of a page's samples are colours as we hold them. 0 if they must be converted."""
    if page.photometric == PHOTOMETRIC.MINISBLACK and page.bitspersample >= 8:
        # Map software saves RGB of more than 8 bits as three grey bands.
        return 3 if page.samplesperpixel >= 3 else 1
    is_jpeg = page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
    return (
        3
        if is_jpeg or (page.photometric == PHOTOMETRIC.RGB and page.bitspersample != (5, 6, 5))
        else 0
    )


def _check(page: Any) -> None:
    if page.imagedepth > 1 or page.dtype is None or page.dtype.kind not in "buif":
        raise UserError("it holds a volume or complex numbers, and isn't a photo")
    if page.photometric == PHOTOMETRIC.MINISBLACK and page.samplesperpixel > 4:
        raise UserError(f"it has {page.samplesperpixel} bands, and doesn't say which are RGB")


def _samples(page: Any) -> np.ndarray:
    planes = page.asarray(squeeze=False)[:, 0]
    return (
        planes[0] if len(planes) == 1 else np.ascontiguousarray(np.moveaxis(planes[..., 0], 0, -1))
    )


def _white(page: Any) -> float | None:
    if page.dtype.kind != "u":
        return None
    stated = int(np.max(page.tags.valueof(_LARGEST, 0)))
    # Some programs put the picture's own brightest value in that tag.
    top = stated if stated >= 1023 and not stated & (stated + 1) else 2**page.bitspersample - 1
    return top if top < np.iinfo(page.dtype).max or stated == top == 65535 else None


def _stored(page: Any, samples: np.ndarray) -> Photo:
    count = colours_of(page)
    colour, rest = np.ascontiguousarray(samples[..., :count]), samples[..., count:]
    kinds = page.extrasamples[len(page.extrasamples) - rest.shape[2] :] or (EXTRASAMPLE.UNASSALPHA,)
    alpha = rest[..., :1] if rest.size and kinds[0] in _ALPHAS else None
    if alpha is not None:
        rest = rest[..., 1:]
        if kinds[0] == EXTRASAMPLE.ASSOCALPHA:
            straight = pixels.to_unit(colour) / np.maximum(pixels.to_unit(alpha), 1e-6)
            colour = pixels.from_unit(straight, colour.dtype)
    bands = rest if rest.size else None
    return Photo(colour, "TIFF", alpha, bands, profile=page.iccprofile or b"", white=_white(page))


def _converted(path: Path, page: Any) -> Photo:
    """Palette, CMYK, YCbCr, Lab and bilevel pages."""
    if page.photometric == PHOTOMETRIC.SEPARATED and page.samplesperpixel >= 4:
        inks, profile = _samples(page), page.iccprofile or b""
        alpha = inks[..., 4:5] if inks.shape[2] > 4 else None
        return Photo(
            profiles.from_cmyk(inks[..., :4], profile), "TIFF", alpha, profile=profiles.srgb()
        )
    if page.photometric == PHOTOMETRIC.PALETTE:
        indices, colours = _samples(page).astype(np.uint16), page.colormap.T
        colours = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
        mask = None if _NODATA not in page.tags else indices[..., 0] == page.nodata
        alpha = None if mask is None else np.where(mask, 0, 255).astype(np.uint8)[..., None]
        return Photo(colours[indices[..., 0]], "TIFF", alpha)
    with path.open("rb") as file:
        image = opening.open_image(file)
        image.seek(page.index if isinstance(page.index, int) else page.index[0])
        image.getexif()[ORIENTATION] = 1  # Or Pillow turns it, and the other pages aren't turned.
        return pillow.still(image, "TIFF")


class Page(NamedTuple):
    """A picture of an open file, with its mask if it has one, and the file's EXIF."""

    path: Path
    stored: Any
    mask: Any
    exif: bytes

    @property
    def size(self) -> tuple[int, int]:
        return self.stored.imagelength, self.stored.imagewidth

    def _described(self, photo: Photo, mask: np.ndarray | None) -> Photo:
        page, xmp = self.stored, self.stored.tags.valueof(_XMP, b"")
        return dataclasses.replace(
            photo,
            exif=self.exif,
            xmp=xmp.encode() if isinstance(xmp, str) else bytes(xmp),
            options={"compressed": page.compression != COMPRESSION.NONE},
            nodata=float(page.nodata) if colours_of(page) and _NODATA in page.tags else None,
            mask=None if mask is None else np.atleast_3d(mask)[..., 0] == 0,
            role="view" if page.is_reduced or page.is_subifd else "page",
        )

    def whole(self) -> Photo:
        page = self.stored
        photo = _stored(page, _samples(page)) if colours_of(page) else _converted(self.path, page)
        return self._described(photo, self.mask and self.mask.asarray())

    def part(self, rows: Any, columns: Any, *, workers: int = 1) -> Photo:
        """For a file that `is_mosaic`. Once it has been called, several threads may call it."""
        samples, mask = (
            page and tiff_pieces.read(self.path, page, rows, columns, workers=workers)
            for page in (self.stored, self.mask)
        )
        return self._described(_stored(self.stored, samples), mask)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[list[Page]]:
    with tifffile.TiffFile(path) as file:
        pages = pages_of(file)
        masks = {(page.imagelength, page.imagewidth): page for page in pages if is_mask(page)}
        pictures = [page for page in pages if not is_mask(page)]
        for page in pictures:
            _check(page)
        exif = tiff_tags.read_exif(path, int(pictures[0].tags.valueof(ORIENTATION, 1)))
        yield [Page(path, p, masks.get((p.imagelength, p.imagewidth)), exif) for p in pictures]


def is_mosaic(pages: list[Page]) -> bool:
    """Whether a file is large, and can be taken in pieces. It raises if it is past the limit."""
    sizes = [height * width for height, width in (page.size for page in pages)]
    if max(sizes) <= _MOSAIC_PIXELS or not all(colours_of(page.stored) for page in pages):
        return False
    if sum(sizes) > MAX_MOSAIC_PIXELS:
        raise UserError(f"it is past the limit of {MAX_MOSAIC_PIXELS // 10**9} gigapixels")
    for part in (part for page in pages for part in (page.stored, page.mask) if part):
        record.check_size(*map(len, tiff_pieces.pieces_of(part)[0][::-1]))
    return True


def read(path: Path, least: int = 0) -> Photo:
    """`least` is as for `reading.read_photo`."""
    with opened(path) as pages:
        if least and is_mosaic(pages) and (step := max(pages[0].size) // (2 * least)) > 1:
            places = (np.arange(min(step // 2, side - 1), side, step) for side in pages[0].size)
            return pages[0].part(*places, workers=parallel.WORKERS)
        for size, count in Counter(page.size[::-1] for page in pages).items():
            record.check_size(*size, count)
        first, *rest = (page.whole() for page in pages)
    return dataclasses.replace(first, others=tuple(rest), original=path)
