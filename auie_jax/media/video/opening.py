"""Opening a file with FFmpeg, so that it reads that file and nothing else."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from auie_jax.media.photo.record import check_size

# These draw text files, or play other files that a list names.
_NOT_PICTURES = ("tty", "bin", "adf", "idf", "xbin", "svg_pipe", "concat", "hls", "dash", "imf")


class Probe(NamedTuple):
    """FFmpeg's name for the container, and the bits of a sample: 0 if there is no picture."""

    container: str
    bits: int


@contextlib.contextmanager
def open_source(path: Path) -> Iterator[Any]:
    """FFmpeg gets the open file and no protocol, so a playlist or a reference leads nowhere."""
    options = {"protocol_whitelist": "none", "pattern_type": "none"}
    with (
        path.open("rb") as file,
        av.open(file, container_options=options, metadata_errors="replace") as source,
    ):
        yield source


def picture_streams(source: Any) -> list[Any]:
    """The video tracks, without cover art."""
    still = av.stream.Disposition.attached_pic | av.stream.Disposition.timed_thumbnails
    return [stream for stream in source.streams.video if not stream.disposition & still]


def depth(format: av.VideoFormat | None) -> int:
    return max(component.bits for component in format.components) if format else 8


def probe(path: Path) -> Probe | None:
    """None if FFmpeg finds no track."""
    with contextlib.suppress(av.FFmpegError, OSError), open_source(path) as source:
        name, streams = source.format.name, picture_streams(source)
        if name not in _NOT_PICTURES and len(source.streams):
            contexts = (stream.codec_context for stream in streams)
            return Probe(name, max((depth(c and c.format) for c in contexts), default=0))
    return None


def read_still(path: Path) -> np.ndarray:
    """H x W x 3 or 4, for picture formats that only FFmpeg decodes in full, such as EXR and DPX."""
    with open_source(path) as source:
        stream = source.streams.video[0]
        check_size(stream.width, stream.height)
        frame = next(source.decode(stream))
    alpha = any(component.is_alpha for component in frame.format.components)
    if "f32" in frame.format.name or "f16" in frame.format.name:
        formats = "gbrpf32le", "gbrapf32le"
    else:
        formats = ("rgb24", "rgba") if depth(frame.format) <= 8 else ("rgb48le", "rgba64le")
    return np.ascontiguousarray(frame.to_ndarray(format=formats[alpha]))
