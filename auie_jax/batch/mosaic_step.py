"""What a batch does to a large TIFF: one correction from a sample, applied a piece at a time."""

import contextlib
import functools
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from auie_jax import parallel, thumbnails
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Result, Settings
from auie_jax.batch.working import Working, working
from auie_jax.enhance.apply import Place
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.media.photo import reading, tiff, tiff_pieces, tiff_update
from auie_jax.media.photo.record import Photo
from auie_jax.media.photo.tiff_pieces import Piece
from auie_jax.transform import Correction

_ONE_AT_A_TIME = threading.Lock()  # A mosaic has workers of its own.


class _Shared(NamedTuple):
    """What a page's pieces, and its overviews' too, have in common."""

    sample: Working
    correction: Correction


def _sample(page: tiff.Page) -> Photo:
    """The pixels that a model would pick from the whole page."""
    return page.part(*map(thumbnails.lattice, page.size), workers=parallel.WORKERS)


def sample_of(path: Path) -> Photo | None:
    """None if the TIFF is one to read whole."""
    with reading.explained(), tiff.opened(path) as pages:
        return _sample(pages[0]) if tiff.is_mosaic(pages) else None


def _shared(enhancer: Enhancer, pages: list[tiff.Page]) -> Iterator[_Shared]:
    shared = None
    for page in pages:
        if page.part(range(1), range(1)).role == "page" or shared is None:
            sample = working(_sample(page))
            shared = _Shared(sample, enhancer.estimate(sample.shot))
        yield shared


def _corrected(page: tiff.Page, shared: _Shared, piece: Piece) -> Photo:
    with reading.explained():
        part = working(page.part(*piece), shared.sample)
    place = Place(piece.rows.start, piece.columns.start, *page.size)
    return part.stored(part.shot.corrected(shared.correction, place))


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> Result | None:
    """None if the TIFF is one to read whole."""
    with contextlib.ExitStack() as stack:
        with reading.explained():
            pages = stack.enter_context(tiff.opened(job.source))
            if not tiff.is_mosaic(pages):
                return None
            stack.enter_context(_ONE_AT_A_TIME)
            found = list(_shared(enhancer, pages))
        if not any(shared.correction.grid.any() for shared in found):
            shutil.copyfile(job.source, partial)
            return Result(is_untouched=True)
        pictures = (
            tiff_update.Pixels(
                functools.partial(_corrected, page, shared), tiff_pieces.pieces_of(page.stored)
            )
            for page, shared in zip(pages, found, strict=True)
        )
        try:
            tiff_update.write_pages(job.source, partial, pictures, settings.quality)
        except tiff_update.UnfitError:
            return None
        return Result()
