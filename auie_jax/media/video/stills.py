"""Single frames from a clip."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from auie_jax.errors import UserError
from auie_jax.media.video import yuv
from auie_jax.media.video.frames import FULL_RANGE, ORIENTATIONS, planes_of
from auie_jax.media.video.opening import open_source, picture_streams


class Still(NamedTuple):
    """`rgb` is uint16, as stored. The rest are as in `frames.Picture`."""

    rgb: np.ndarray
    orientation: int
    curve: int
    primaries: int


class Clip(NamedTuple):
    """`aspect` is a pixel's width over its height. An unknown length is 0 `seconds`."""

    seconds: float
    rate: float
    aspect: float


class Moment(NamedTuple):
    """A decoded frame. `still(side)` converts it, and reduces it to fit that many pixels."""

    seconds: float
    still: Callable[..., Still]


def _still(frame: av.VideoFrame, side: int = 0) -> Still:
    rgb: np.ndarray
    scale = min(side / max(frame.width, frame.height), 1) if side else 1
    size = max(round(scale * frame.width), 1), max(round(scale * frame.height), 1)
    if frame.format.is_rgb or frame.format.has_palette:
        rgb = frame.reformat(*size, "rgb24").to_ndarray() * np.uint16(257)
    else:
        is_full = frame.color_range == FULL_RANGE
        coding = yuv.from_rgb(yuv.matrix_of(frame), bits=10, full_range=is_full)
        ranges = {"src_color_range": frame.color_range, "dst_color_range": frame.color_range}
        coded = cv2.merge(planes_of(frame.reformat(*size, "yuv444p10le", **ranges), 10))
        rgb = cv2.transform(coded, 65535 * np.linalg.inv(coding)[:3])
    turn = ORIENTATIONS.get(frame.rotation % 360, 1)
    return Still(rgb, turn, frame.color_trc, frame.color_primaries)


def _from(source: Any, stream: Any, seconds: float) -> Iterator[av.VideoFrame]:
    """The frames from the one that shows at this time."""
    pts = (stream.start_time or 0) + int(seconds / stream.time_base)
    with contextlib.suppress(av.FFmpegError):  # A file without an index is read on instead.
        source.seek(pts, stream=stream)
    for packet in source.demux(stream):
        with contextlib.suppress(av.InvalidDataError):
            for frame in packet.decode():
                if frame.pts is None or frame.pts + max(frame.duration, 1) > pts:
                    yield frame


def at(path: Path, seconds: float) -> Still:
    with open_source(path) as source:
        frame = next(_from(source, picture_streams(source)[0], seconds), None)
        if frame is None:
            raise UserError(f"it ends before {seconds:g} s")
        return _still(frame)


def describe(path: Path) -> Clip:
    with open_source(path) as source:
        stream = picture_streams(source)[0]
        own = (stream.duration or 0) * stream.time_base
        seconds = own or (source.duration or 0) / av.time_base
        rate, aspect = stream.guessed_rate or 25, stream.sample_aspect_ratio or 1
        return Clip(float(seconds), float(rate), float(aspect))


def onward(path: Path, seconds: float) -> Iterator[Moment]:
    """Every frame from the one that shows at this time."""
    with open_source(path) as source:
        stream = picture_streams(source)[0]
        stream.thread_type = "AUTO"
        for frame in _from(source, stream, seconds):
            if frame.pts is not None:
                seconds = float((frame.pts - (stream.start_time or 0)) * stream.time_base)
            yield Moment(seconds, functools.partial(_still, frame))
            seconds += 1 / float(stream.guessed_rate or 25)


def spread(path: Path, count: int) -> Iterator[Still]:
    """Up to `count` frames, evenly spaced. A clip of unknown length gives one for each second."""
    with open_source(path) as source:
        stream, length = picture_streams(source)[0], (source.duration or 0) / av.time_base
        for index in range(count):
            seconds = length * (index + 0.5) / count if length else index
            if frame := next(_from(source, stream, seconds), None):
                yield _still(frame)
