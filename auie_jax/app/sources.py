"""Decoded pictures, of which the latest few are kept, so that a slider never waits for a file."""

import dataclasses
import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import cv2
import numpy as np

from auie_jax import orientation, resources
from auie_jax.batch.working import shot_of, working
from auie_jax.enhance.model import Shot
from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.media.photo import reading
from auie_jax.transform import Correction

SMALL_SIDE = 360  # A thumbnail's longer side.
# A mosaic is read in full up to twice this on a side, and beyond that in steps.
_MOSAIC_SIDE = 4096
_LARGE_BYTES, _SMALL_BYTES = min(500 << 20, resources.memory() // 8), 60 << 20
# An export's correction of a frame is an average over the footage before it.
_LEAD_SECONDS, _LEAD_STEP, _LEAD_SIDE = 2.5, 0.1, 640
Value = TypeVar("Value")


class Lead(NamedTuple):
    seconds: float
    shot: Shot


@dataclasses.dataclass
class Source:
    """A photo, or a moment of a clip.

    Attributes:
        details: What the page needs to know of the file.
        lead: Some of the frames up to this one.
        aspect: A stored pixel's width over its height.
        corrections: Each model's own, once it has been asked for.
        fitted: The latest reduced copy, by the box that it fits.
    """

    shot: Shot
    details: dict[str, Any]
    is_grey: bool = False
    lead: list[Lead] = dataclasses.field(default_factory=list)
    aspect: float = 1.0
    corrections: dict[str, Correction] = dataclasses.field(default_factory=dict)
    fitted: dict[tuple[int, int], np.ndarray] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def sample(self) -> np.ndarray:
        return np.ascontiguousarray(self.shot.sample())

    @property
    def size(self) -> tuple[int, int]:
        """Height and width, upright."""
        height, width, _ = orientation.displayed(self.shot.rgb, self.shot.orientation).shape
        return height, width

    @property
    def weight(self) -> int:
        """In bytes, with the sample and a reduced copy."""
        own = self.shot.rgb.nbytes
        return own + min(own, 16 << 20) + sum(lead.shot.rgb.nbytes for lead in self.lead) + 10**6


class _Kept(Generic[Value]):
    """The most recently used values, up to a total weight. Each is made once, whoever asks."""

    def __init__(self, most: int, weigh: Callable[[Value], int]) -> None:
        self._most, self._weigh, self._lock = most, weigh, threading.Lock()
        self._futures: OrderedDict[Hashable, Future[Value]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            is_new = key not in self._futures
            future = self._futures.setdefault(key, Future())
            self._futures.move_to_end(key)
        if is_new:
            try:
                future.set_result(make())
            except Exception as error:
                future.set_exception(error)
            self._trim()
        return future.result()

    def _trim(self) -> None:
        """Keeps two however heavy: the picture on screen, and the next one. Failures go."""
        with self._lock:
            done = [(key, future) for key, future in self._futures.items() if future.done()]
            total = 0
            for rank, (key, future) in enumerate(reversed(done)):
                total += 0 if future.exception() else self._weigh(future.result())
                if future.exception() or (total > self._most and rank >= 2):
                    del self._futures[key]


_LARGE, _SMALL = (_Kept[Source](most, lambda s: s.weight) for most in (_LARGE_BYTES, _SMALL_BYTES))


def reduced(shot: Shot, box: tuple[int, int], aspect: float = 1.0) -> Shot:
    """No larger than a box of this height and width when upright, and with square pixels."""
    tall, wide = box[::-1] if orientation.swaps(shot.orientation) else box
    height, width = shot.rgb.shape[0], shot.rgb.shape[1] * aspect
    scale = min(tall / height, wide / width, 1)
    size = max(round(scale * width), 1), max(round(scale * height), 1)
    rgb = shot.rgb if shot.rgb.dtype.kind != "f" else shot.rgb.astype(np.float32, copy=False)
    while min(rgb.shape[1] // size[0], rgb.shape[0] // size[1]) >= 3:
        # OpenCV halves many times faster than it reduces by any other factor.
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    hidden = shot.hidden
    if hidden is not None:
        hidden = cv2.resize(hidden.view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0
    return shot._replace(rgb=cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), hidden=hidden)


def _photo(path: Path, kind: formats.Kind, least: int) -> Source:
    photo = reading.read_photo(path, least or (_MOSAIC_SIDE if kind.decoder == "tiff" else 0))
    details = {"clip": False, "zooms": kind.decoder != "tiff" or photo.original is not None}
    return Source(working(photo).shot, details, is_grey=photo.colour.shape[2] == 1)


def _frame(path: Path, seconds: float, side: int, is_settled: bool) -> Source:
    from auie_jax.media.video import stills

    clip, lead, last = stills.describe(path), list[Lead](), None
    seconds = min(seconds, max(clip.seconds - 1 / clip.rate, 0)) if clip.seconds else seconds
    for last in stills.onward(path, max(seconds - _LEAD_SECONDS * is_settled, 0)):
        if last.seconds + 0.5 / clip.rate > seconds:
            break
        if is_settled and (not lead or last.seconds - lead[-1].seconds >= 0.99 * _LEAD_STEP):
            lead.append(Lead(last.seconds, shot_of(last.still(_LEAD_SIDE))))
    if last is None:
        raise UserError("it is damaged or cut off, or in a codec that FFmpeg can't decode")
    shot = shot_of(last.still(side))
    lead += [Lead(last.seconds, shot)] if lead else []
    details = {"clip": True, "zooms": True, "seconds": clip.seconds, "rate": clip.rate}
    return Source(shot, details, lead=lead, aspect=clip.aspect)


def _read(path: Path, side: int, seconds: float, is_settled: bool) -> Source:
    try:
        kind = formats.identify(path)
    except formats.NoPictureError:
        raise UserError("it has no picture") from None
    if kind is None:
        raise UserError(formats.UNREADABLE)
    with reading.explained():
        is_clip = kind.decoder == "video"
        source = (
            _frame(path, seconds, 2 * side, is_settled) if is_clip else _photo(path, kind, side)
        )
    source.sample  # noqa: B018  It is of the pixels as read, and it sets HDR's white.
    if side:
        source.shot, source.aspect = reduced(source.shot, (side, side), source.aspect), 1.0
    return source


def _key(path: Path) -> Hashable:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


def large(path: Path, seconds: float = 0.0, is_settled: bool = False) -> Source:
    """At full size. `is_settled` adds a clip's lead, which takes longer."""
    key = _key(path), seconds, is_settled and seconds > 0
    return _LARGE.get(key, functools.partial(_read, path, 0, seconds, key[2]))


def small(path: Path) -> Source:
    return _SMALL.get(_key(path), functools.partial(_read, path, SMALL_SIDE, 0.0, False))
