"""What a batch does to one photo."""

from __future__ import annotations

import dataclasses
import shutil
from pathlib import Path

import cv2
import numpy as np

from auie_jax import orientation
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Result, Settings
from auie_jax.enhance import hdr
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Shot
from auie_jax.media.photo import levels, profiles, reading, writing
from auie_jax.media.photo.record import Photo


@dataclasses.dataclass(frozen=True)
class Working:
    """A photo as models take it, with what is needed to store a result as the photo is stored."""

    photo: Photo
    shot: Shot
    native: np.ndarray
    white: float | None
    profile: bytes | None

    def stored(self, result: np.ndarray) -> Photo:
        """The photo itself, if the result changes nothing."""
        photo, before = self.photo, self.shot.rgb
        # Most results differ on their middle row already.
        if all(np.array_equal(result[rows], before[rows]) for rows in (len(before) // 2, ...)):
            return photo
        result = np.ascontiguousarray(result)
        if photo.colour.shape[2] == 1:
            result = cv2.cvtColor(result, cv2.COLOR_RGB2GRAY)[..., None]
        if self.profile:
            result = profiles.returned(result, before, self.native, self.profile)
        colour = levels.restored(result, photo, self.white)
        return dataclasses.replace(photo, colour=colour, profile=self.profile or photo.profile)


def working(photo: Photo, first: Working | None = None) -> Working:
    """A view of the `first` picture, such as an overview, shares its range and its profile."""
    white = (
        first.white
        if first and photo.colour.dtype == first.photo.colour.dtype
        else levels.white_of(photo)
    )
    native = levels.scaled(photo, white)
    viewer = hdr.Viewer(hdr.Signal(photo.curve, photo.primaries)) if photo.curve else None
    profile = None if viewer else profiles.working_profile(photo)
    if first and photo.colour.shape[2] == 3:
        profile = profile or first.profile
    rgb = profiles.convert(native, profile, profiles.srgb()) if profile else native
    if profile and rgb.dtype.kind == "f":
        rgb = rgb.clip(0, 1, out=rgb)  # As other types are. `stored` gives the rest back.
    turn = (first.photo if first else photo).orientation
    return Working(photo, Shot(rgb, turn, photo.hidden, viewer), native, white, profile)


def _animated(enhancer: Enhancer, frames: list[Photo]) -> list[Photo]:
    stream, seconds, results = enhancer.stream(), 0.0, []
    for frame in map(working, frames):
        results.append(
            frame.stored(frame.shot.corrected(stream.correction(frame.shot.sample(), seconds)))
        )
        seconds += frame.photo.options.get("duration", 100) / 1000
    return results


def _enhanced(enhancer: Enhancer, photo: Photo) -> list[Photo]:
    """The result for each of the file's pictures."""
    if any(other.role == "frame" for other in photo.others):
        return _animated(enhancer, [photo, *photo.others])
    page = working(photo)
    results = [page.stored(enhancer.correct(page.shot))]
    for other in photo.others:
        if other.role == "view":
            view, shared = (
                working(other, page),
                enhancer.estimate(page.shot),
            )
            results.append(view.stored(view.shot.corrected(shared)))
        else:
            page = working(other)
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


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> Result:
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
