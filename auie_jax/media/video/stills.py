"""Single frames from a clip."""

import contextlib
from collections.abc import Iterator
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


def _still(frame: av.VideoFrame) -> Still:
    rgb: np.ndarray
    if frame.format.is_rgb or frame.format.has_palette:
        rgb = frame.to_ndarray(format="rgb24") * np.uint16(257)
    else:
        is_full = frame.color_range == FULL_RANGE
        coding = yuv.from_rgb(yuv.matrix_of(frame), bits=10, full_range=is_full)
        ranges = {"src_color_range": frame.color_range, "dst_color_range": frame.color_range}
        coded = cv2.merge(planes_of(frame.reformat(format="yuv444p10le", **ranges), 10))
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


def spread(path: Path, count: int) -> Iterator[Still]:
    """Up to `count` frames, evenly spaced. A clip of unknown length gives one for each second."""
    with open_source(path) as source:
        stream, length = picture_streams(source)[0], (source.duration or 0) / av.time_base
        for index in range(count):
            seconds = length * (index + 0.5) / count if length else index
            if frame := next(_from(source, stream, seconds), None):
                yield _still(frame)
