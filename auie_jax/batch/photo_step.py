"""What a batch does to one photo."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np

from auie_jax import orientation, parallel, resources
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Result, Settings
from auie_jax.batch.working import working
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.media.photo import reading, writing
from auie_jax.media.photo.record import Photo

_SPARE_BYTES = 400 << 20  # For JAX and the codecs.
_COPIES = 6  # Of a decoded photo, between its decoder, a colour profile and its encoder.
_MEMORY = parallel.Budget(resources.memory() - _SPARE_BYTES)


def _animated(enhancer: Enhancer, frames: list[Photo]) -> list[Photo]:
    stream, seconds, results = enhancer.stream(), 0.0, []
    for frame in map(working, frames):
        results.append(
            frame.stored(frame.shot.corrected(stream.correction(frame.shot.sample, seconds)))
        )
        seconds += frame.photo.options.get("duration", 100) / 1000
    return results


def _enhanced(enhancer: Enhancer, photo: Photo) -> list[Photo]:
    """The result for each of the file's pictures."""
    if any(other.role == "frame" for other in photo.others):
        return _animated(enhancer, [photo, *photo.others])
    results, page, shared = [], working(photo), None
    for picture in (photo, *photo.others):
        if picture.role == "view" and picture is not photo:
            view, shared = working(picture, page), shared or enhancer.estimate(page.shot)
            results.append(view.stored(view.shot.corrected(shared)))
        else:
            page, shared = page if picture is photo else working(picture), None
            results.append(page.stored(enhancer.correct(page.shot)))
    return results


def _side_by_side(before: Photo, after: Photo) -> Photo:
    """Before on the left and after on the right, as they display."""

    def joined(*halves: np.ndarray) -> np.ndarray:
        shown = np.hstack([orientation.displayed(half, after.orientation) for half in halves])
        return np.ascontiguousarray(orientation.stored(shown, after.orientation))

    alpha = None if after.alpha is None else joined(after.alpha, after.alpha)
    colour = joined(before.colour, after.colour)
    return dataclasses.replace(after, colour=colour, alpha=alpha, bands=None, mask=None)


def _write_whole(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> Result:
    photo = reading.read_photo(job.source)
    pictures = [photo, *photo.others]
    results = _enhanced(enhancer, photo)
    is_untouched = all(new is old for new, old in zip(results, pictures, strict=True))
    if settings.compare:
        results = list(map(_side_by_side, pictures, results))
    result, notes = dataclasses.replace(results[0], others=tuple(results[1:])), list[str]()
    if settings.compare or job.is_conversion:
        result, notes = writing.detached(result, job.format)
    elif is_untouched:
        shutil.copyfile(job.source, partial)
        return Result(is_untouched=True)
    writing.write_photo(result, partial, quality=settings.quality)
    return Result(notes=notes + [f"its {part} isn't in the output" for part in photo.unkept])


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> Result:
    if job.format == "TIFF" and not (settings.compare or job.is_conversion):
        from auie_jax.batch import mosaic_step

        if result := mosaic_step.write(enhancer, settings, job, partial):
            return result
    with _MEMORY.holding(_COPIES * reading.decoded_bytes(job.source)):
        return _write_whole(enhancer, settings, job, partial)
