"""Changing and re-encoding the frames of one video stream, with their timing and colour tags."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import av
import numpy as np

from auie_jax.errors import UserError
from auie_jax.media.video import yuv
from auie_jax.media.video.encoding import Encoding

_FULL_RANGE, _LIMITED_RANGE = 2, 1
_ORIENTATIONS = {0: 1, 90: 8, 180: 3, 270: 6}  # From degrees anticlockwise.


class Picture(NamedTuple):
    """Y, Cb and Cr as stored (chroma may be half size), with `yuv.from_rgb`'s matrix for them."""

    planes: list[np.ndarray]
    coding: np.ndarray
    bits: int
    orientation: int
    seconds: float


Change = Callable[[Picture, list[np.ndarray]], None]


def _planes(frame: av.VideoFrame, bits: int) -> list[np.ndarray]:
    """Writable views of a frame's pixels."""
    dtype = np.uint8 if bits == 8 else np.uint16
    return [np.frombuffer(p, dtype).reshape(p.height, -1)[:, : p.width] for p in frame.planes]  # type: ignore[call-overload]


class Encoder:
    """The output's video stream. It is set up from the first frame, which has the true tags."""

    def __init__(self, output: Any, source: Any, first: av.VideoFrame, encoding: Encoding) -> None:
        if curve := yuv.HDR_CURVES.get(first.color_trc):
            raise UserError(f"HDR video ({curve}) isn't supported. Convert it to SDR first")
        self._bits = 8 if first.format.components[0].bits <= 8 else 10
        self._size = first.width, first.height
        self._orientation = _ORIENTATIONS.get(first.rotation % 360, 1)
        # An untagged video is shown as BT.709 from 720 lines up, and as BT.601 below.
        assumed = yuv.BT709 if first.width >= 1280 or first.height > 576 else yuv.BT601
        self._matrix = first.colorspace if first.colorspace in yuv.LUMA_SHARES else assumed
        full = first.color_range == _FULL_RANGE and not first.format.is_rgb
        self._range = _FULL_RANGE if full else _LIMITED_RANGE
        self._coding = yuv.from_rgb(self._matrix, bits=self._bits, full_range=full)
        chroma = "444" if first.width % 2 or first.height % 2 else "420"  # 4:2:0 needs even sides.
        self._format = f"yuv{chroma}p" + ("10le" if self._bits == 10 else "")
        self._tags = {
            "colorspace": self._matrix if first.format.is_rgb else first.colorspace,
            "color_range": self._range,
            "color_primaries": first.color_primaries,
            "color_trc": first.color_trc,
        }

        encoder = encoding.encoder or ("libx264" if self._bits == 8 else "libx265")
        options = encoding.options(encoder)
        if output.format.name == "avi":
            options["bf"] = "0"  # AVI has no timestamps to put reordered frames back by.
        stream = output.add_stream(encoder, source.guessed_rate, options)
        stream.width, stream.height, stream.pix_fmt = *self._size, self._format
        stream.time_base = stream.codec_context.time_base = source.time_base
        stream.metadata.update({k: v for k, v in source.metadata.items() if k.lower() != "encoder"})
        stream.codec_context.thread_type = "AUTO"
        for name, value in self._tags.items():
            setattr(stream.codec_context, name, value)
        if source.sample_aspect_ratio:
            stream.codec_context.sample_aspect_ratio = source.sample_aspect_ratio
        is_hevc = stream.codec_context.codec.canonical_name == "hevc"
        if is_hevc and output.format.name in ("mp4", "mov"):
            stream.codec_context.codec_tag = "hvc1"  # The only tag that Apple's players take.
        if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            stream.set_display_matrix(np.frombuffer(matrix, np.int32).tolist())
        self._stream = stream
        self._durations: dict[int, int] = {}
        self._next_pts = 0

    def encode(self, frame: av.VideoFrame | None, change: Change) -> Iterator[av.Packet]:
        """The packets that `frame` releases. None flushes the encoder."""
        for packet in self._stream.encode(frame and self._changed(frame, change)):
            packet.duration = self._durations.pop(packet.pts, packet.duration)
            yield packet

    def _changed(self, frame: av.VideoFrame, change: Change) -> av.VideoFrame:
        if frame.is_corrupt or (frame.width, frame.height) != self._size:
            raise UserError("it is damaged, or its size changes on the way")
        time_base = self._stream.codec_context.time_base
        # Encoders refuse a timestamp that is missing or that repeats.
        pts = self._next_pts if frame.pts is None or frame.pts < self._next_pts else frame.pts
        self._next_pts, self._durations[pts] = pts + 1, frame.duration
        if frame.format.name.replace("yuvj", "yuv") != self._format:
            matrix = "ITU709" if self._matrix == yuv.BT709 else "ITU601"
            frame = frame.reformat(
                format=self._format,
                dst_colorspace=matrix if frame.format.is_rgb else None,
                dst_color_range=self._range,
            )
        result = av.VideoFrame(*self._size, self._format)
        seconds = float(pts * time_base)
        picture = Picture(
            _planes(frame, self._bits), self._coding, self._bits, self._orientation, seconds
        )
        change(picture, _planes(result, self._bits))
        result.pts, result.time_base, result.duration = pts, time_base, self._durations[pts]
        for name, value in self._tags.items():
            setattr(result, name, value)
        return result
