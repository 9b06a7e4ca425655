"""Freezing what an enhancer does to some files as one map from colour to colour."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from auie_jax import parallel, pixels, subsets
from auie_jax.batch.working import shot_of, working
from auie_jax.enhance import looks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Shot
from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.media.photo import reading
from auie_jax.metrics import charts
from auie_jax.transform import Correction

MOST_FILES = 64  # A map has 15 numbers, and each file costs a decode.
_FRAMES_A_CLIP = 12
_SPOT_SHARE = 1 / 200  # A grey spot's radius, as a share of the picture's longer side.


class Request(NamedTuple):
    """`seconds` picks one frame of a clip. `grey` is a spot's column and row, as it displays."""

    seconds: float | None = None
    chart: bool = False
    grey: tuple[int, int] | None = None


class _Seen(NamedTuple):
    """What is kept of one picture: its sample, and the colours of its chart or its grey spot."""

    shot: Shot
    patches: np.ndarray | None
    spot: np.ndarray | None


def _shots(path: Path, request: Request) -> Iterator[Shot]:
    kind, seconds = formats.identify(path), request.seconds
    if kind and kind.decoder == "tiff" and not (request.chart or request.grey):
        from auie_jax.batch import mosaic_step

        if sample := mosaic_step.sample_of(path):
            yield working(sample).shot
            return
    if kind is None or kind.decoder != "video":
        yield working(reading.read_photo(path)).shot
        return
    from auie_jax.media.video import stills

    for still in (
        stills.spread(path, _FRAMES_A_CLIP) if seconds is None else [stills.at(path, seconds)]
    ):
        yield shot_of(still)


def _patches(enhancer: Enhancer, image: np.ndarray) -> np.ndarray | None:
    """A chart is easier to find in a corrected picture, and is read from the original."""
    centres = charts.find(version(image) for version in (np.asarray, enhancer))
    return None if centres is None else charts.patch_colours(image, centres)


def _spot(image: np.ndarray, column: int, row: int) -> np.ndarray:
    height, width = image.shape[:2]
    if not (0 <= column < width and 0 <= row < height):
        raise UserError(f"--grey {column},{row} is outside this {width}x{height} picture")
    reach = max(round(_SPOT_SHARE * max(height, width)), 1)
    around = image[
        max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
    ]
    return pixels.to_unit(around).mean((0, 1))


def _look_at(enhancer: Enhancer, request: Request, path: Path) -> list[_Seen]:
    seen = []
    for shot in _shots(path, request):
        sample = Shot(np.ascontiguousarray(shot.sample()))
        patches = _patches(enhancer, shot.shown()) if request.chart else None
        seen.append(_Seen(sample, patches, request.grey and _spot(shot.shown(), *request.grey)))
    return seen


def _gathered(
    enhancer: Enhancer, paths: Sequence[Path], request: Request
) -> tuple[list[_Seen], list[str]]:
    """Also gives a line for each file that couldn't be read."""
    seen, problems = [], []
    work = functools.partial(_look_at, enhancer, request)
    # A chart may be in any one file.
    for path, future in parallel.in_order(
        work, paths if request.chart else subsets.spaced(paths, MOST_FILES)
    ):
        try:
            found = future.result()
        except (UserError, OSError, ValueError) as error:
            problems.append(f"{path}: {error}")
            continue
        seen += [one for one in found if one.patches is not None or not request.chart]
    return list(subsets.spaced(seen, 4 * MOST_FILES)), problems


def _corrections(enhancer: Enhancer, seen: list[_Seen]) -> list[Correction]:
    return [enhancer.estimate(one.shot) for one in seen]


def _from_charts(enhancer: Enhancer, seen: list[_Seen]) -> Enhancer:
    """The charts' map as a model, with the enhancer's controls over it."""
    from auie_jax.enhance import chart_fit

    own = _corrections(Enhancer(enhancer.model), seen)
    patches = np.vstack([one.patches for one in seen if one.patches is not None])
    scene = np.stack([correction.thumbnail for correction in own])
    cell = chart_fit.fit(
        patches, np.arange(len(patches)) % len(charts.COLOURS), looks.fit(own), scene
    )
    return Enhancer(looks.model(cell), enhancer.controls)


def freeze(
    enhancer: Enhancer, paths: Sequence[Path], request: Request
) -> tuple[np.ndarray, int, list[str]]:
    """The map, the number of pictures that it is from, and the files that couldn't be read."""
    seen, problems = _gathered(enhancer, paths, request)
    if not seen and len(problems) < len(paths) and request.chart:
        raise UserError("no 24-patch ColorChecker was found with its patches in place")
    if not seen:
        raise UserError(problems[0] if problems else "the clip has no frames")
    if request.chart:
        enhancer = _from_charts(enhancer, seen)
    cell = looks.fit(_corrections(enhancer, seen))
    if (spot := seen[0].spot) is not None:
        cell = looks.neutral_at(cell, spot)
    return cell, len(seen), problems


def consistent(enhancer: Enhancer, paths: Sequence[Path]) -> Enhancer:
    """For `--consistent`. A file that can't be read is reported when its own turn comes."""
    seen, _ = _gathered(enhancer, paths, Request())
    return Enhancer(looks.model(looks.fit(_corrections(enhancer, seen)))) if seen else enhancer
