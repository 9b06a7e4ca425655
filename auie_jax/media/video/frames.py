"""Changing and re-encoding the frames of one video track, with their timing and tags."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from typing import Any, NamedTuple

import av
import numpy as np

from auie_jax import resources
from auie_jax.errors import UserError
from auie_jax.media.video import codecs, yuv
from auie_jax.media.video.encoding import Encoding
from auie_jax.media.video.opening import depth

FULL_RANGE, _LIMITED_RANGE = 2, 1
_UNSPECIFIED = 2
_AHEAD = 3  # Frames. The encoder takes them in bursts.
ORIENTATIONS = {0: 1, 90: 8, 180: 3, 270: 6}  # From degrees anticlockwise.
_TOP_FIRST, _BOTTOM_FIRST = 2, (3, 5)  # FFmpeg's numbers for field orders.
_FIXED_RATE = ("mpeg1video", "mpeg2video")
# Tags that describe the old coding.
_STALE = ("encoder", "duration", "bps", "number_of_", "_statistics_", "alpha_mode")


class Picture(NamedTuple):
    """One frame, to change in place.

    Attributes:
        planes: Y, Cb and Cr as stored. Chroma may be half size.
        coding: `yuv.from_rgb`'s matrix for them.
        curve, primaries: By ITU-T H.273's numbers.
        is_interlaced: Whether alternate rows, of chroma too, belong to two moments.
    """

    planes: list[np.ndarray]
    alpha: np.ndarray | None
    coding: np.ndarray
    bits: int
    curve: int
    primaries: int
    orientation: int
    is_interlaced: bool
    seconds: float


Change = Callable[[Picture], None]


def planes_of(frame: av.VideoFrame, bits: int) -> list[np.ndarray]:
    """Writable views of a frame's pixels."""
    dtype = np.uint8 if bits == 8 else np.uint16
    return [np.frombuffer(p, dtype).reshape(p.height, -1)[:, : p.width] for p in frame.planes]  # type: ignore[call-overload]


def copy_tags(source: Any, stream: Any) -> None:
    stream.metadata.update(
        {k: v for k, v in source.metadata.items() if not k.lower().startswith(_STALE)}
    )
    stream.disposition = source.disposition.value


class Encoder:
    """An output's video track. It is set up from the first frame, which has the true tags."""

    def __init__(
        self, output: Any, source: Any, first: av.VideoFrame, encoding: Encoding, change: Change
    ) -> None:
        side_data = codecs.side_data(first)
        self.drops_dolby_vision = "DOVI_RPU_BUFFER" in side_data
        if self.drops_dolby_vision and first.color_trc == _UNSPECIFIED:
            raise UserError(
                "it is Dolby Vision profile 5, whose colours only Dolby's decoder knows"
            )
        name = source.codec_context.codec.canonical_name
        codec = codecs.choose(output.format.name, name, first, encoding.encoder)
        self._change, self._format, self._size = change, codec.pixels, (first.width, first.height)
        self._bits = depth(av.VideoFormat(codec.pixels))
        self._orientation = ORIENTATIONS.get(first.rotation % 360, 1)
        self._matrix = yuv.matrix_of(first)
        is_rgb = first.format.is_rgb or first.format.has_palette
        full = first.color_range == FULL_RANGE and not is_rgb and "lib" in codec.encoder
        self._range = FULL_RANGE if full else _LIMITED_RANGE
        self._coding = yuv.from_rgb(self._matrix, bits=self._bits, full_range=full)
        is_known = first.colorspace in (*yuv.LUMA_SHARES, _UNSPECIFIED) and not is_rgb
        self._tags = {
            "colorspace": first.colorspace if is_known else self._matrix,
            "color_range": self._range,
            # 0 and 3 are reserved numbers, which some cameras write and encoders refuse.
            "color_primaries": _UNSPECIFIED
            if first.color_primaries in (0, 3)
            else first.color_primaries,
            "color_trc": _UNSPECIFIED if first.color_trc in (0, 3) else first.color_trc,
        }
        self._source_base, self._rate = source.time_base, source.guessed_rate or Fraction(25)
        is_fixed = codec.encoder in _FIXED_RATE or output.format.name == "avi"
        self._base = (
            1 / self._rate
            if is_fixed and source.container.format.name != "avi"
            else source.time_base
        )
        self.stream = self._add_stream(output, source, first, codec, encoding)
        self._durations: dict[int, int] = {}
        self._worker, self._changing = ThreadPoolExecutor(1), deque[Future[av.VideoFrame | None]]()
        self._last_pts: int | None = None
        self._usual_duration = max(round(1 / (self._rate * self._base)), 1)

    def _add_stream(
        self,
        output: Any,
        source: Any,
        first: av.VideoFrame,
        codec: codecs.Codec,
        encoding: Encoding,
    ) -> Any:
        options = encoding.options(codec.encoder)
        if output.format.name == "avi":
            options["bf"] = "0"  # AVI has no timestamps to put reordered frames back by.
        if first.interlaced_frame and codec.encoder in ("libx264", "mpeg2video", "prores_ks"):
            options["flags"] = "+ildct+ilme"
        if first.interlaced_frame and codec.encoder == "libx264":  # It reads later frames' own.
            is_bottom = source.codec_context.field_order in _BOTTOM_FIRST
            options["x264-params"] += ":bff=1" if is_bottom else ":tff=1"
        if codec.encoder == "libx265":
            options["x265-params"] += codecs.hdr_parameters(first)
        if source.container.format.name == "mpegts":
            options["udu_sei"] = "1"  # AVCHD keeps its dates and GPS inside the frames.
        options["dolbyvision"] = "0"  # The old pixels' data would misdescribe the new.
        if codec.from_template:
            stream = output.add_stream_from_template(source, opaque=False)
            context = stream.codec_context
            context.options, context.framerate, context.bit_rate = options, self._rate, 0
            context.flags, context.level = av.codec.context.Flags.global_header, -99
        else:
            stream = output.add_stream(codec.encoder, self._rate, options)
            context = stream.codec_context
        context.width, context.height, context.pix_fmt = *self._size, self._format
        stream.time_base = context.time_base = self._base
        context.thread_type, context.thread_count = "AUTO", resources.codec_threads()
        copy_tags(source, stream)
        for name, value in self._tags.items():
            setattr(context, name, value)
        if first.interlaced_frame:
            context.field_order = max(source.codec_context.field_order, _TOP_FIRST)
        else:
            context.field_order = source.codec_context.field_order
        if source.sample_aspect_ratio:
            context.sample_aspect_ratio = source.sample_aspect_ratio
        if context.codec.canonical_name == "hevc" and output.format.name in ("mp4", "mov"):
            context.codec_tag = "hvc1"  # The only tag that Apple's players take.
        if matrix := codecs.side_data(first).get("DISPLAYMATRIX"):
            stream.set_display_matrix(np.frombuffer(matrix, np.int32).tolist())
        context.open()
        return stream

    def encode(self, frame: av.VideoFrame | None) -> Iterator[av.Packet]:
        """The packets that `frame` releases. None flushes the encoder.

        Frames are changed in another thread, while earlier ones are encoded in this one.
        """
        self._changing.append(self._worker.submit(lambda: frame and self._changed(frame)))
        while len(self._changing) > (_AHEAD if frame else 0):
            for packet in self.stream.encode(self._changing.popleft().result()):
                packet.duration = self._durations.pop(packet.pts, packet.duration)
                yield packet

    def _timed(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Encoders refuse a timestamp that is missing or that repeats."""
        scale, last = self._source_base / self._base, self._last_pts
        duration = round(frame.duration * scale) or self._usual_duration
        if frame.pts is None:
            pts = 0 if last is None else last + duration
        else:
            pts = (
                round(frame.pts * scale)
                if last is None
                else max(round(frame.pts * scale), last + 1)
            )
        self._last_pts, self._durations[pts] = pts, duration
        return pts, duration

    def _changed(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The decoded frame itself is reused, which keeps its field flags and its captions."""
        pts, duration = self._timed(frame)
        layout = frame.format.name.replace("yuvj", "yuv"), (frame.width, frame.height)
        is_full = frame.color_range == FULL_RANGE
        if layout != (self._format, self._size) or is_full != (self._range == FULL_RANGE):
            is_rgb = frame.format.is_rgb or frame.format.has_palette
            matrix = "ITU709" if self._matrix == yuv.BT709 else "ITU601"
            frame = frame.reformat(
                *self._size,
                self._format,
                dst_colorspace=matrix if is_rgb else None,
                src_color_range=frame.color_range,
                dst_color_range=self._range,
                interpolation="BICUBIC",
            )
        frame.make_writable()
        for name, value in self._tags.items():
            setattr(frame, name, value)
        frame.pts, frame.time_base, frame.duration = pts, self._base, duration
        frame.pict_type = av.video.frame.PictureType.NONE  # Or the source's types are forced.
        luma, blue, red, *alpha = planes_of(frame, self._bits)
        picture = Picture(
            planes=[luma, blue, red],
            alpha=alpha[0] if alpha else None,
            coding=self._coding,
            bits=self._bits,
            curve=frame.color_trc,
            primaries=frame.color_primaries,
            orientation=self._orientation,
            is_interlaced=frame.interlaced_frame and not len(luma) % 4,
            seconds=float(pts * self._base),
        )
        self._change(picture)
        return frame
