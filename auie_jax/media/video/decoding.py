"""Packets and frames as a player gets them: from time zero, and through any damage."""

import dataclasses
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av

from auie_jax import resources
from auie_jax.errors import UserError
from auie_jax.media.photo.record import check_size

_MISSING_SECONDS = 0.5  # Containers round their durations. More than this is a cut-off file.
_LATE_SECONDS = 0.5  # Encoders' own delays are shorter. A later start is a recorder's clock.
_JUMPS = (-1, 10)  # In seconds. Beyond these, a broadcast stream's clock was reset.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own skip WebM's alpha.
_MOST_READ_ERRORS = 100


@dataclasses.dataclass
class _Clock:
    """One track's shift, and the time that its next packet is due, in its own units."""

    shift: int
    due: int | None = None

    def correct(self, packet: av.Packet, may_jump: bool) -> None:
        if packet.dts is not None:
            gap = 0 if self.due is None else packet.dts + self.shift - self.due
            if may_jump and not _JUMPS[0] < gap * packet.time_base < _JUMPS[1]:
                self.shift -= gap
            packet.dts += self.shift
            self.due = packet.dts + (packet.duration or 1)
        if packet.pts is not None:
            packet.pts += self.shift


def _demuxed(source: Any) -> Iterator[av.Packet]:
    """Goes on past packets that can't be read, and tracks that only appear on the way."""
    for _ in range(_MOST_READ_ERRORS):
        try:
            yield from (packet for packet in source.demux() if packet.size)
            return
        except (av.InvalidDataError, av.EOFError, IndexError):
            continue


def _check_whole(source: Any, video: Any, count: int, last: int, end: float) -> None:
    """An index that promises more than the file holds means a copy that didn't finish."""
    name = source.format.name.partition(",")[0]
    early = end < (source.duration or 0) / av.time_base - _MISSING_SECONDS
    is_cut = name in ("mov", "matroska") and early and (count < video.frames or not video.frames)
    if name == "avi":  # Its count includes the gaps where frames were dropped.
        is_cut = (video.frames - last) * video.time_base > _MISSING_SECONDS
    if is_cut:
        advice = "`ffmpeg -i FILE -c copy NEW` saves what is there"
        raise UserError(f"it is damaged: cut off after {end:.1f} s. {advice}")


def packets(source: Any, video: Any, *, keep_start: bool) -> Iterator[av.Packet]:
    """Every packet, and then an error if there were fewer than the file's header promised."""
    start = Fraction(source.start_time or 0, av.time_base)
    start = Fraction(0) if keep_start or abs(start) < _LATE_SECONDS else start
    clocks = {s.index: _Clock(-round(start / (s.time_base or 1))) for s in source.streams}
    is_broadcast = source.format.name in ("mpegts", "mpeg")
    count, end, last = 0, 0.0, 0
    for packet in _demuxed(source):
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.stream is video:
                count, last = count + 1, max(last, stamp + 1)
        is_steady = packet.stream.type in ("video", "audio")  # Subtitles leave long gaps.
        clocks[packet.stream.index].correct(packet, is_broadcast and is_steady)
        yield packet
    _check_whole(source, video, count, last, end)


def _shown(packet: av.Packet) -> av.Packet:
    """A copy without the mark that has a decoder drop its frame."""
    copy = av.Packet(bytes(packet))
    copy.pts, copy.dts, copy.duration = packet.pts, packet.dts, packet.duration
    copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
    return copy


class Decoder:
    """One video track's frames. `concealed` counts those that were damaged or lost.

    `keeps_hidden` gives the frames before time zero too, which an MP4 holds but doesn't play.
    """

    def __init__(self, stream: Any, *, keeps_hidden: bool = False) -> None:
        self._context, self.concealed = stream.codec_context, 0
        check_size(stream.width, stream.height)
        tags = {key.lower(): value for key, value in stream.metadata.items()}
        name = self._context.codec.canonical_name
        if tags.get("alpha_mode") == "1" and name in _ALPHA_DECODERS:
            self._context = av.CodecContext.create(_ALPHA_DECODERS[name], "r")
        self._context.thread_type, self._context.thread_count = "AUTO", resources.codec_threads()
        # AVI stores only the slots that frames fill, and so does a recorder that stamps packets as
        # they arrive. Where frames are reordered, they then take the slots in turn.
        self._is_avi = stream.container.format.name == "avi"
        self._by_slots = self._is_avi or stream.codec_context.has_b_frames
        self._slots: deque[int] = deque()
        self._keeps_hidden = keeps_hidden

    def _timed(self, frames: list[av.VideoFrame]) -> list[av.VideoFrame]:
        for frame in frames:
            check_size(frame.width, frame.height)
            if not self._by_slots:
                frame.pts = frame.best_effort_timestamp if frame.pts is None else frame.pts
                continue
            # A packet that gave no frame has left its slot behind.
            is_start = frame.key_frame and frame.pts in self._slots and not self._is_avi
            while is_start and self._slots[0] != frame.pts:
                self._slots.popleft()
            frame.pts = self._slots.popleft() if self._slots else None
        return frames

    def decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        """None flushes the decoder."""
        if packet is not None:
            self._by_slots &= self._is_avi or (packet.dts is not None and packet.pts == packet.dts)
            if self._keeps_hidden and packet.is_discard and (packet.pts or 0) < 0:
                packet = _shown(packet)
        try:
            frames: list[av.VideoFrame] = self._context.decode(packet)
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, MemoryError):
                raise
            self.concealed += packet is not None  # A player holds the frame before.
            return []
        self.concealed += sum(frame.is_corrupt for frame in frames)
        if self._by_slots and packet is not None and packet.dts is not None:
            self._slots.extend([] if packet.is_discard else [packet.dts])
        return self._timed(frames)


def first_frames(source: Any, streams: list[Any]) -> dict[int, av.VideoFrame]:
    """By track index, for each of these tracks that has a frame."""
    waiting = {stream.index: Decoder(stream) for stream in streams if stream.codec_context}
    found = {}
    for packet in _demuxed(source):
        index = packet.stream.index
        if index in waiting and (frames := waiting[index].decode(packet)):
            found[index] = frames[0]
            del waiting[index]
        if not waiting:
            break
    flushed = {index: decoder.decode(None) for index, decoder in waiting.items()}
    return found | {index: frames[0] for index, frames in flushed.items() if frames}
