"""The JPEGs that the page shows. They go through the code that an export does."""

import struct
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np

from auie_jax import orientation
from auie_jax.app import sources
from auie_jax.app.sources import Source
from auie_jax.batch.edits import Edit
from auie_jax.batch.working import shot_of
from auie_jax.enhance import loading, model
from auie_jax.enhance.apply import Place, apply
from auie_jax.enhance.controls import Controls
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.look_file import Look
from auie_jax.enhance.model import Shot
from auie_jax.transform import Correction

_QUALITY = 95
_PLAY_SIDE, _PLAY_RATE = 640, 30


class Frame(NamedTuple):
    """What to draw: the picture fitted to this size, or its real pixels from `corner` on."""

    height: int
    width: int
    corner: tuple[int, int] | None = None


class Drawn(NamedTuple):
    jpeg: bytes
    is_untouched: bool


def _own(source: Source, enhancer: Enhancer) -> Correction:
    """The correction before any control."""
    digest = enhancer.model.digest
    if digest not in source.corrections:
        own, stream = None, Enhancer(enhancer.model).stream()
        for seconds, shot in source.lead:
            own = stream.correction(shot.sample, seconds)
        source.corrections[digest] = own or enhancer.model.estimate(source.sample, Controls())
    return source.corrections[digest]


def _shown(shot: Shot) -> np.ndarray:
    """With what is hidden in black, which no correction changes."""
    if shot.hidden is not None:
        shot = shot._replace(rgb=np.where(shot.hidden[..., None], 0, shot.rgb))
    return shot.shown()


def _original(source: Source, frame: Frame) -> tuple[np.ndarray, Place | None]:
    shot, box = source.shot, (frame.height, frame.width)
    if frame.corner is None:
        if (image := source.fitted.get(box)) is None:
            image = _shown(sources.reduced(shot, box, source.aspect))
            source.fitted = {box: image}
        return image, None
    limits = zip(frame.corner, source.size, box, strict=True)
    top, left = (max(min(start, side - length), 0) for start, side, length in limits)

    def cut(stored: np.ndarray) -> np.ndarray:
        upright = orientation.displayed(stored, shot.orientation)
        return upright[top : top + frame.height, left : left + frame.width]

    hidden = None if shot.hidden is None else cut(shot.hidden)
    return _shown(Shot(cut(shot.rgb), 1, hidden, shot.viewer)), Place(top, left, *source.size)


def _jpeg(image: np.ndarray) -> bytes:
    return bytes(imagecodecs.jpeg8_encode(image, _QUALITY, subsampling="444"))


def picture(source: Source, frame: Frame, look: Look | None) -> Drawn:
    """Without a look, the original."""
    image, place = _original(source, frame)
    if look is None:
        return Drawn(_jpeg(image), True)
    enhancer = loading.enhancer_of(look)
    correction = model.controlled(_own(source, enhancer), look.controls)
    result = apply(image, correction, place)
    result = cv2.cvtColor(result, cv2.COLOR_RGB2GRAY) if source.is_grey else result
    return Drawn(_jpeg(result), not correction.grid.any())


def playing(path: Path, start: float, look: Look) -> Iterator[bytes]:
    """Small frames as they fall due, each as its time, two lengths, and its JPEGs before and after.

    A frame that is late is left out, but one in a few is always drawn.
    """
    from auie_jax.media.video import stills

    stream, aspect = loading.enhancer_of(look).stream(), stills.describe(path).aspect
    began, shown = None, -1.0
    for moment in stills.onward(path, start):
        began = began or time.monotonic() - moment.seconds
        early = began + moment.seconds - time.monotonic()
        if moment.seconds - shown < (0.9 if early > -0.1 else 6) / _PLAY_RATE:
            continue
        shot = sources.reduced(shot_of(moment.still(_PLAY_SIDE)), (_PLAY_SIDE,) * 2, aspect)
        before, shown = shot.shown(), moment.seconds
        pair = _jpeg(before), _jpeg(stream(before, shown))
        time.sleep(min(max(began + shown - time.monotonic(), 0), 1))
        yield b"".join([struct.pack("<dII", shown, *map(len, pair)), *pair])


def warm_up() -> None:
    """Compiles what the first picture and the first slider need, while the browser starts."""
    noise = np.random.default_rng(0).integers(0, 128, (480, 64, 3), np.uint8)
    source, look = Source(Shot(noise), {}), Edit().look
    for controls in (Controls(), Controls(warmth=0.5)):
        picture(source, Frame(*noise.shape[:2]), look._replace(controls=controls))
